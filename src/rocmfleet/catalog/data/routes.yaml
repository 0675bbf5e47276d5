# What each way of installing needs of the OS, and where its packages meet the OS's own.
format: 1
routes:
  rocm-dkms: &plain-names
    clashing: [rocm, "rocm-*", rocminfo, hipcc, "hipify-*", "amd-smi*", "rocprofiler*", "rocblas*", "rocrand*", "miopen*"]
    source: ROCm/legacy-rocm-build issues 1899, 3656 and 6367
  classic: *plain-names
  amdrocm:
    support: [libatomic1, libquadmath0]
    source: ROCm/ROCm:docs/install/include/100-prerequisites.rst@f54afa401
  distro:
    source: the OS's packages name all that they need
