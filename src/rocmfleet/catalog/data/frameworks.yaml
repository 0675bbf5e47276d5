# What each framework needs of a host, the builds that fail on a GPU, and what becomes of the
# CUDA packages in a project's requirements.
format: 1
frameworks:
  torch:
    names: [torch, torchvision, torchaudio]
    system_packages:
      - {until: 4.2, names: [libtinfo5]}
      # rocSHMEM opens the bare name libnuma.so.
      - {since: 7.14, until: 7.14, names: [libnuma-dev]}
    source: >-
      pytorch/builder, whose wheels bundle ROCm's libraries; ROCm/TheRock:RELEASES.md@89553ce37;
      pytorch/pytorch issues 53452, 63480 and 195670
  tensorflow:
    names: [tensorflow-rocm]
    cuda_names: [tensorflow, tensorflow-gpu]
    usecases: [mlsdk]
    source: ROCm/tensorflow-upstream:rocm_docs/tensorflow-rocm-release.md@1c16b60b4
  jax:
    names: [jax, jaxlib]
    usecases: [mlsdk]
    source: the metadata of jax-rocm7-plugin and jax-rocm10-plugin, which do not bring ROCm

wheel_faults:
  torch-gfx803:
    {framework: torch, gfx: [gfx803], why: Official torch wheels have no gfx803 code,
     source: "pytorch/builder:manywheel/build_docker.sh@e77e5d07; xuhuisheng/rocm-build:gfx803/README.md"}
  torch-vega:
    {framework: torch, gfx: [gfx900, gfx906], since: 6.4,
     why: "Official torch wheels bundle a rocBLAS that lacks this card, and no rebuild changes that",
     source: ROCm/legacy-rocm-build issue 4625}
  tensorflow-rdna:
    {framework: tensorflow, gfx: [gfx1030, gfx1100], version: 2.14.0.600,
     why: tensorflow-rocm 2.14.0.600 ignores this card, source: ROCm/tensorflow-upstream issue 2524}

# The first row whose `pattern` matches the whole name, and whose range covers the release, counts.
cuda_packages:
  runtime:
    pattern: "nvidia-(cublas|cudnn|cufft|cufile|curand|cusolver|cusparse|cusparselt|nccl|nvjitlink|nvshmem|nvtx|nvvm|cuda-(cccl|crt|cupti|nvcc|nvrtc|runtime))(-cu\\d+)?|cuda-(toolkit|bindings|pathfinder)"
    action: drop
    why: it is part of CUDA's runtime, and ROCm has its own
    source: ROCm/TheRock:RELEASES.md@89553ce37
  triton:
    pattern: "(pytorch-)?triton(-rocm)?"
    action: drop
    why: the ROCm torch brings the Triton that suits it
    source: ROCm/pytorch pull requests 2482 and 2914
  nvml:
    pattern: "nvidia-ml-py3?|pynvml|gpustat|nvitop"
    action: warn
    why: it finds no AMD GPU; amdsmi is the counterpart, with another interface
    source: the amdsmi package
  flash-attn:
    pattern: flash-attn
    action: leave-out
    why: it has to be built from source for ROCm, so name it under the environment's builds
    source: Dao-AILab/flash-attention:README.md@0251105
  bitsandbytes:
    pattern: bitsandbytes
    since: 6.4
    until: 7.14
    not_for: [gfx803, gfx900]
    action: replace
    by: "bitsandbytes>=0.49"
    why: its wheel supports ROCm from 0.49
    source: bitsandbytes-foundation/bitsandbytes:docs/source/installation.mdx@95f9af3
  bitsandbytes-other:
    pattern: bitsandbytes
    action: refuse
    why: its wheel has no library for this release and GPU
    source: the file list of bitsandbytes 0.50.2
  xformers:
    pattern: xformers
    action: refuse
    why: the usual wheel is for CUDA, and only PyTorch's rocm7.1 index is known to have another
    source: facebookresearch/xformers:README.md@ca6d2aa
  onnxruntime-numpy1:
    pattern: onnxruntime-gpu
    since: 6.1
    until: 6.3
    action: replace
    by: onnxruntime-rocm
    bounds: [numpy<2]
    links: &manylinux https://repo.radeon.com/rocm/manylinux/rocm-rel-{series}/
    why: it needs numpy 1, and code that names CUDAExecutionProvider must name ROCMExecutionProvider
    source: facefusion/facefusion pull request 840, for 6.3.1; earlier releases are inferred
  onnxruntime-rocm:
    pattern: onnxruntime-gpu
    since: 6.4
    until: 7.0
    action: replace
    by: onnxruntime-rocm
    links: *manylinux
    why: code that names CUDAExecutionProvider must name ROCMExecutionProvider
    source: microsoft/onnxruntime pull request 25181
  onnxruntime-migraphx:
    pattern: onnxruntime-gpu
    since: 7.1
    until: 7.2
    action: replace
    by: onnxruntime-migraphx
    links: *manylinux
    why: code that names CUDAExecutionProvider must name MIGraphXExecutionProvider
    source: microsoft/onnxruntime pull request 26211
  onnxruntime-other:
    pattern: onnxruntime-gpu
    action: refuse
    why: the address of AMD's ONNX Runtime for this release is not known
    source: AMD's ONNX Runtime install page
  cupy-rocm:
    pattern: "cupy-cuda\\w+"
    since: 7.0
    until: 7.0
    action: replace
    by: "cupy-rocm-7-0>=14"
    why: CuPy's ROCm build is experimental, and begins at version 14
    source: cupy/cupy:README.md@6b6d956
  cupy-other:
    pattern: "cupy-cuda\\w+"
    action: refuse
    why: CuPy has a wheel for ROCm 7.0 only; elsewhere it builds with CUPY_INSTALL_USE_HIP=1
    source: cupy/cupy:docs/source/install.rst@6b6d956
  vllm:
    pattern: vllm
    action: refuse
    why: its ROCm wheel is for Python 3.12 and brings its own torch, so it needs a venv of its own
    source: vllm-project/vllm:docs/getting_started/installation/gpu.rocm.inc.md@061260d
  ctranslate2:
    pattern: "ctranslate2|faster-whisper"
    action: warn
    why: CTranslate2's usual wheel is for CUDA or the CPU; its release page has ROCm ones
    source: OpenNMT/CTranslate2 pull request 1989
  deepspeed:
    pattern: deepspeed
    action: warn
    why: it builds its extensions on first use, for which the host needs hipcc
    source: microsoft/DeepSpeed pull request 4585
  cudf:
    pattern: "cudf(-cu\\d+)?"
    action: refuse
    why: it is for CUDA only; AMD offers amd-hipdf for Instinct GPUs from an index of its own
    source: AMD's hipDF install page
  tensorrt:
    pattern: "(nvidia-|torch-)?tensorrt.*"
    action: refuse
    why: it is for CUDA only; MIGraphX does its job with another interface
    source: AMD's ONNX Runtime install page
  other-cuda:
    pattern: "cuml|pycuda|cuda-python|.+-cu(da)?\\d+x?"
    action: refuse
    why: it is for CUDA only, and no ROCm equivalent is known
    source: no equivalent was found
  other-nvidia:
    pattern: "nvidia-.+"
    action: warn
    why: it is NVIDIA's, and may not work without an NVIDIA GPU
    source: its name
