# One kind of host for each route and method. None exists: with the OS and GPUs stated,
# `rehearse --clean` contacts nobody. The use cases are small, to fit a hosted runner's disk.
all:
  vars: {rocm_usecases: [hip]}
  hosts:
    focal: {rocm_os: "20.04", rocm_gpus: [gfx906], rocm_release: "4.2"}
    jammy-installer: {rocm_os: "22.04", rocm_gpus: [gfx1030], rocm_release: "6.2.4", rocm_method: amdgpu-install}
    noble: {rocm_os: "24.04", rocm_gpus: [gfx942], rocm_release: "7.2"}
    noble-amdrocm: {rocm_os: "24.04", rocm_gpus: [gfx942], rocm_release: "7.14"}
    resolute: {rocm_os: "26.04", rocm_gpus: [gfx1201]}
