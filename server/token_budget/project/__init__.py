"""All file I/O: discovery, settings, buffers over the disk, and safe writes."""
