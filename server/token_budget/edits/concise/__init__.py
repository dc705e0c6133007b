"""Concise mode: a marked block in the memory file that tells the agent to drop its narration."""
