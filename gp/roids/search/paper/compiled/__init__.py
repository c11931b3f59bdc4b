"""The compiled engine, which the settings call "native"."""
