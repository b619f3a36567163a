"""MarkdownVault, and the work that it does on the folder."""
