"""Word lists, sentences and stems. Pure, and light enough for hooks."""
