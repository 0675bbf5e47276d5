"""Requirements files: reading them as pip does, and turning CUDA ones into ROCm ones."""
