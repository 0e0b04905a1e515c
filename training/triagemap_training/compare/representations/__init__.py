"""Every way to turn a text into a vector, behind the engine's `Encoder` protocol."""
