"""One reader for each source format. `base` defines the `Reader` protocol, and `registry` lists the readers."""
