"""Seven lines on each drawing. `card` has the results, and `batch` computes them."""
