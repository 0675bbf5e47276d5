# What breaks on old GPUs in AMD's packages, and how a library is rebuilt to mend it.
format: 1
faults:
  rocrand-gfx803:
    {part: rocrand, gfx: [gfx803], since: 4.1, until: 4.2, needs: libraries, effect: missing,
     rebuild_helps: true, why: has no rocRAND code,
     source: "ROCm/rocRAND:CMakeLists.txt@c73b16d9 and @16989af2; ROCm/rocRAND issue 177"}
  rocblas-gfx803-wrong:
    {part: rocblas, gfx: [gfx803], since: 3.7, until: 5.4, needs: libraries, effect: faulty,
     rebuild_helps: true, why: has rocBLAS kernels that are reported to give wrong numbers,
     source: "ROCm/ROCm issue 1265; xuhuisheng/rocm-build:gfx803/README.md@9038d80"}
  rocblas-gfx803:
    {part: rocblas, gfx: [gfx803], since: 6.0, until: 6.4, needs: libraries, effect: missing,
     rebuild_helps: true, why: has no rocBLAS kernels,
     source: "ROCm/rocBLAS@c20525a30; robertrosenbusch/gfx803_rocm@3cd3cb8"}
  rocblas-vega:
    {part: rocblas, gfx: [gfx900, gfx906], since: 6.4, until: 6.4, needs: libraries,
     effect: missing, rebuild_helps: true, why: has no rocBLAS kernels,
     source: ROCm/legacy-rocm-build issue 4625}
  miopen-gfx803:
    {part: miopen, gfx: [gfx803], since: 6.0, until: 6.4, needs: libraries, effect: faulty,
     why: "is reported to give wrong numbers in rocBLAS and MIOpen, even after a rebuild,",
     source: Schaka/rocm-gfx803@be08bb3}
  miopen-gfx803-xnack:
    {part: miopen, gfx: [gfx803], since: 4.2, until: 4.2, needs: libraries, effect: faulty,
     why: has a MIOpen that is reported to need a patch,
     source: "xuhuisheng/rocm-build:gfx803/README.md"}
  rocsparse-gfx803:
    {part: rocsparse, gfx: [gfx803], since: 3.9, until: 4.0, needs: libraries, effect: faulty,
     why: has no rocSPARSE code, source: ROCm/ROCm issue 1269}
  runtime-gfx803:
    {part: runtime, gfx: [gfx803], since: 5.3.0, until: 5.3.0, effect: faulty,
     why: has a runtime that is reported to need a patch, source: "xuhuisheng/rocm-gfx803:README.md"}
  opencl-gfx803:
    {part: opencl, gfx: [gfx803], since: 6.0, until: 6.4, needs: opencl, effect: faulty,
     why: has no OpenCL, source: ROCm/clr@077311153}

recipes:
  rocrand:
    title: rocRAND
    file: librocrand.so
    automatic_for: [gfx803]
    packages: [git, cmake, make, g++]
    hours: 2
    builds:
      # Only librocrand is replaced, so AMD's hipRAND stays and its submodule is not needed.
      - &rocrand
        until: 7.0
        git: https://github.com/ROCm/rocRAND
        targets_option: AMDGPU_TARGETS
        options: [-DBUILD_HIPRAND=OFF, -DBUILD_TEST=OFF, -DBUILD_BENCHMARK=OFF]
      - {<<: *rocrand, until: 7.1, targets_option: GPU_TARGETS}
      - <<: *rocrand
        until: 7.2
        git: https://github.com/ROCm/rocm-libraries
        directory: projects/rocrand
        targets_option: GPU_TARGETS
    source: "ROCm/rocRAND at its release tags; spack/spack-packages:rocrand/package.py@1e8cf059e3"
  rocblas:
    title: rocBLAS
    file: librocblas.so
    kernels_folder: "*/rocblas/*library"
    packages: [git, cmake, make, g++, gfortran, libmsgpack-dev, python3-venv, python3-pip, python3-yaml]
    hours: 24
    builds:
      - &rocblas
        until: 4.0
        git: https://github.com/ROCm/rocBLAS
        targets_option: Tensile_ARCHITECTURE
        cmake_minimum: 3.16.8
        options: [-DTensile_LOGIC=asm_full, -DTensile_COMPILER=hipcc, -DTensile_CODE_OBJECT_VERSION=V3]
        # The hand-tuned gfx803 kernels are the faulty ones; without them Tensile uses plain HIP.
        delete: {gfx803: "*/Logic/asm_full/*r9nano*"}
      - <<: *rocblas
        until: 4.2
        target_names: &xnack {gfx906: "gfx906:xnack-", gfx908: "gfx908:xnack-"}
      - {<<: *rocblas, until: 5.4, targets_option: AMDGPU_TARGETS, target_names: *xnack}
      - <<: *rocblas
        until: 6.4
        targets_option: AMDGPU_TARGETS
        target_names: *xnack
        options: [-DTensile_LOGIC=asm_full]
        delete: {}
    source: "ROCm/rocBLAS at its release tags; xuhuisheng/rocm-build:gfx803/README.md@9038d80"
