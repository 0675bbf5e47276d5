# The user-space releases that AMD tests with each driver series. A driver always suits the
# release that it came with.
format: 1
driver_windows:
  5.3: {since: 5.1, until: 5.5, source: &matrix "ROCm/rocm-install-on-linux:docs/reference/user-kernel-space-compat-matrix.rst"}
  5.4: {since: 5.2, until: 5.6, source: *matrix}
  5.5: {since: 5.3, until: 5.7, source: *matrix}
  5.6: {since: 5.4, until: 6.0, source: *matrix}
  5.7: {since: 5.5, until: 6.1, source: *matrix}
  6.0: {since: 5.6, until: 6.2, source: *matrix}
  6.1: {since: 5.7, until: 6.4, source: *matrix}
  6.2: {since: 6.0, until: 7.0, source: *matrix}
  6.3: {since: 6.1, until: 7.0, source: *matrix}
  6.4: {since: 6.1, until: 7.2, source: *matrix}
  30.10: {since: 6.2, until: 10.0, source: &both "ROCm/rocm-install-on-linux:docs/reference/user-kernel-space-compat-matrix.rst; ROCm/rocm-docs:docs/data/driver-firmware-support.yaml@c46b78b3e"}
  30.20: {since: 6.3, until: 10.0, source: *both}
  30.30: {since: 6.3, until: 10.0, source: *both}
  31.20: {since: 7.12, until: 10.0, source: &newer "ROCm/rocm-docs:docs/data/driver-firmware-support.yaml@c46b78b3e"}
  31.30: {since: 7.13, until: 10.0, source: *newer}
  31.40: {since: 7.14, until: 10.0, source: *newer}
  31.50: {since: 10.0, until: 10.1, source: "ROCm/rocm-docs:docs/data/driver-firmware-support.yaml@c46b78b3e; 10.1: a third-party report"}
