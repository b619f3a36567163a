"""What a front end can ask to see. Every `@view` in this package is found when a world opens."""
