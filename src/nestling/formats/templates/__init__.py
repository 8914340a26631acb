"""Reading sentence templates. They are linked and drawn from once every file has been read."""
