# The fastai course with Jupyter, both ways, on practice hosts. docs/frameworks.md walks through it.
all:
  vars:
    rocm_reboot: true
    rocm_release: "7.2"
  hosts:
    in-a-venv:
      sandbox: {os: "24.04", gpus: ["1002:744c"]}
      rocm_environments:
        course:
          frameworks: [torch]
          git: https://github.com/fastai/fastbook
          requirements: requirements.txt
          packages: [fastbook, fastai, scikit-learn]
          jupyter: true
    in-a-container:
      sandbox: {os: "24.04", gpus: ["1002:744c"], docker: true}
      # The image brings its own ROCm, so the host needs little more than the driver.
      rocm_usecases: [lrt]
      rocm_containers:
        course:
          image: rocm/pytorch:latest
          git: https://github.com/fastai/fastbook
          packages: [fastbook, fastai, scikit-learn]
          jupyter: true
