"""All input and output: the disk, an overlay, a git revision, and safe writes."""
