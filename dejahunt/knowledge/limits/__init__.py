"""Guards that the readers share, against files that would take all the memory or never finish."""
