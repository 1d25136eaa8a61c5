"""An open library: its store and encoder, and the data that is derived from them and cached."""
