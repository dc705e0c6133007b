"""One file's text, turned into sections, reads, calls and markers. Nothing here touches the user's disk."""
