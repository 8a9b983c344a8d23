"""Thinc layers and architectures, and the encoder behind them."""
