"""Experiments with trained encoder-decoders, in plain torch on any device. They measure; they certify nothing."""
