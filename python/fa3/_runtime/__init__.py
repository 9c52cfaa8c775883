"""Compiles IR with the native library, keeps the result, and runs it on PyTorch's tensors."""
