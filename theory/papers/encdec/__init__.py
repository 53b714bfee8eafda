"""Li, Jiang and Li on the approximation properties of recurrent encoder-decoders."""
