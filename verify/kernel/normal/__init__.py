"""Normal forms, and the signs that are evident from them."""
