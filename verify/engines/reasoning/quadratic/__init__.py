"""Goals that are sums of weighted facts and of squares, with weights that are formulas in the parameters."""
