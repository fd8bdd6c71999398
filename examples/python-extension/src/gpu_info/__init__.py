from ._native import cuda_version, square

__all__ = ["cuda_version", "square"]
