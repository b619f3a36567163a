"""Commands and the door they come through. Whatever a module here declares is registered by itself."""
