# ROCm releases. `ubuntu` maps each codename to the kernel series that AMD lists for it (none
# where they are unknown). With `ubuntu_complete: false` the codenames are only those seen in use.
# Installer addresses follow no single formula, so each is written out.
format: 1
releases:
  3.5.0:
    route: rocm-dkms
    ubuntu: {xenial: [4.15], bionic: [5.3]}
    apt_url: https://repo.radeon.com/rocm/apt/3.5
    apt_suite: xenial
    driver: 3.5.0
    source: "ROCm/ROCm:README.md@63ed31781; pytorch/builder:common/install_rocm.sh@049415d4; third-party reports"
  3.5.1:
    route: rocm-dkms
    ubuntu: {xenial: [4.15], bionic: [5.3]}
    apt_url: https://repo.radeon.com/rocm/apt/3.5.1
    apt_suite: xenial
    driver: 3.5.1
    source: "ROCm/ROCm:README.md@8c835d14f; pytorch/builder:common/install_rocm.sh@049415d4; third-party reports"
  3.7.0:
    route: rocm-dkms
    ubuntu: {bionic: [5.3], focal: []}
    apt_url: https://repo.radeon.com/rocm/apt/3.7
    apt_suite: xenial
    driver: 3.7.0
    source: "ROCm/ROCm:README.md@e0361edcf; pytorch/builder:common/install_rocm.sh@049415d4; third-party reports"
  3.8.0:
    route: rocm-dkms
    ubuntu: {bionic: [5.4], focal: [5.4, 5.6]}
    apt_url: https://repo.radeon.com/rocm/apt/3.8
    apt_suite: xenial
    driver: 3.8.0
    source: "ROCm/ROCm:README.md@86a09b146; pytorch/builder:common/install_rocm.sh@049415d4; third-party reports"
  3.9.0:
    route: rocm-dkms
    ubuntu: {bionic: [5.4], focal: [5.4, 5.6]}
    apt_url: https://repo.radeon.com/rocm/apt/3.9
    apt_suite: xenial
    driver: 3.9.0
    source: "ROCm/ROCm:README.md@bf89c6bbf; pytorch/builder:common/install_rocm.sh@049415d4"
  3.9.1:
    route: rocm-dkms
    ubuntu: {bionic: [5.4], focal: [5.4, 5.6]}
    apt_url: https://repo.radeon.com/rocm/apt/3.9.1
    apt_suite: xenial
    driver: 3.9.1
    source: "ROCm/ROCm:README.md@b52e5eebb; pytorch/builder:common/install_rocm.sh@049415d4"
  3.10.0:
    route: rocm-dkms
    ubuntu: {bionic: [5.4], focal: [5.4, 5.6]}
    apt_url: https://repo.radeon.com/rocm/apt/3.10
    apt_suite: xenial
    driver: 3.10.0
    source: "ROCm/ROCm:README.md@68c5c198d; pytorch/builder:common/install_rocm.sh@049415d4"
  4.0.0:
    route: rocm-dkms
    ubuntu: {bionic: [5.4], focal: [5.4, 5.6]}
    apt_url: https://repo.radeon.com/rocm/apt/4.0
    apt_suite: xenial
    driver: 4.0.0
    source: "ROCm/ROCm:README.md@224a45379; pytorch/builder:common/install_rocm.sh@049415d4"
  4.0.1:
    route: rocm-dkms
    ubuntu: {bionic: [5.4], focal: [5.4, 5.6]}
    apt_url: https://repo.radeon.com/rocm/apt/4.0.1
    apt_suite: xenial
    driver: 4.0.1
    source: "ROCm/ROCm:README.md@290091946; pytorch/builder:common/install_rocm.sh@049415d4"
  4.1.0:
    route: rocm-dkms
    ubuntu: {bionic: [5.4], focal: [5.4, 5.6]}
    apt_url: https://repo.radeon.com/rocm/apt/4.1
    apt_suite: xenial
    driver: 4.1.0
    source: "ROCm/ROCm:README.md@382ea7553; pytorch/builder:common/install_rocm.sh@049415d4; ROCm/ROCm-docker:dev/Dockerfile-ubuntu-20.04@9e9a8fd"
  4.1.1:
    route: rocm-dkms
    ubuntu: {bionic: [5.4], focal: [5.4, 5.6]}
    apt_url: https://repo.radeon.com/rocm/apt/4.1.1
    apt_suite: xenial
    driver: 4.1.1
    source: "ROCm/ROCm:README.md@2b2bab5bf; pytorch/builder:common/install_rocm.sh@049415d4"
  4.2.0:
    route: rocm-dkms
    ubuntu: {bionic: [5.4], focal: [5.4, 5.6]}
    apt_url: https://repo.radeon.com/rocm/apt/4.2
    apt_suite: ubuntu
    driver: 4.2.0
    source: "ROCm/ROCm:README.md@12e3bb376; pytorch/builder:common/install_rocm.sh@049415d4; ROCm/ROCm-docker:dev/Dockerfile-ubuntu-20.04@f01f263"
  4.3.0:
    route: rocm-dkms
    ubuntu: {bionic: [5.4], focal: [5.8]}
    apt_url: https://repo.radeon.com/rocm/apt/4.3
    apt_suite: ubuntu
    driver: 4.3.0
    source: "ROCm/ROCm:README.md@5ffdcf84a; pytorch/builder:common/install_rocm.sh@049415d4; ROCm/ROCm:images/OSKernel.PNG@5ffdcf84a"
  4.3.1:
    route: rocm-dkms
    ubuntu: {bionic: [5.4], focal: [5.8]}
    apt_url: https://repo.radeon.com/rocm/apt/4.3.1
    apt_suite: ubuntu
    driver: 4.3.1
    source: "ROCm/ROCm:README.md@4c8787087; pytorch/builder:common/install_rocm.sh@049415d4; ROCm/ROCm:images/SuppEnv.PNG@4c8787087"
  4.5.0:
    route: classic
    ubuntu: {bionic: [5.4], focal: [5.8]}
    apt_url: https://repo.radeon.com/rocm/apt/4.5
    apt_suite: ubuntu
    driver: 21.40
    driver_url: https://repo.radeon.com/amdgpu/21.40/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/21.40/ubuntu/{codename}/amdgpu-install-21.40.40500-1_all.deb
    source: "ROCm/ROCm:README.md@c058e7a1c; AMD 4.5 install guide (a copy); pytorch/builder:common/install_rocm.sh@049415d4"
  4.5.1:
    route: classic
    ubuntu: {focal: []}
    ubuntu_complete: false
    apt_url: https://repo.radeon.com/rocm/apt/4.5.1
    apt_suite: ubuntu
    driver: 21.40.1
    driver_url: https://repo.radeon.com/amdgpu/21.40.1/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/21.40.1/ubuntu/{codename}/amdgpu-install_21.40.1.40501-1_all.deb
    evidence: community
    source: "third-party reports"
  4.5.2:
    route: classic
    ubuntu: {bionic: [5.4], focal: [5.8]}
    apt_url: https://repo.radeon.com/rocm/apt/4.5.2
    apt_suite: ubuntu
    driver: 21.40.2
    driver_url: https://repo.radeon.com/amdgpu/21.40.2/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/21.40.2/ubuntu/{codename}/amdgpu-install_21.40.2.40502-1_all.deb
    source: "ROCm/ROCm:README.md@95493f625; AMD 4.5 install guide (a copy); ROCm/ROCm-docker:build_all.sh@6518b21; pytorch/builder:common/install_rocm.sh@049415d4"
  5.0.0:
    route: classic
    ubuntu: {bionic: [5.4], focal: [5.8]}
    apt_url: https://repo.radeon.com/rocm/apt/5.0
    apt_suite: ubuntu
    driver: 21.50
    driver_url: https://repo.radeon.com/amdgpu/21.50/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/21.50/ubuntu/{codename}/amdgpu-install_21.50.50000-1_all.deb
    source: "ROCm/ROCm:docs/deploy/linux/installer/install.md@815a7aa81; ROCm/ROCm:docs/release/gpu_os_support.md@815a7aa81; ROCm/ROCm-docker:dev/Dockerfile-ubuntu-20.04@288cb05"
  5.0.1:
    route: classic
    ubuntu: {bionic: [5.4], focal: [5.8]}
    apt_url: https://repo.radeon.com/rocm/apt/5.0.1
    apt_suite: ubuntu
    driver: 21.50.1
    driver_url: https://repo.radeon.com/amdgpu/21.50.1/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/21.50.1/ubuntu/{codename}/amdgpu-install_21.50.1.50001-1_all.deb
    source: "ROCm/ROCm:docs/deploy/linux/installer/install.md@e979e772e; ROCm/ROCm:docs/release/gpu_os_support.md@e979e772e; ROCm/ROCm-docker:dev/Dockerfile-ubuntu-20.04@288cb05"
  5.0.2:
    route: classic
    ubuntu: {bionic: [5.4], focal: [5.8]}
    apt_url: https://repo.radeon.com/rocm/apt/5.0.2
    apt_suite: ubuntu
    driver: 21.50.2
    driver_url: https://repo.radeon.com/amdgpu/21.50.2/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/21.50.2/ubuntu/{codename}/amdgpu-install_21.50.2.50002-1_all.deb
    source: "ROCm/ROCm:docs/deploy/linux/installer/install.md@91b4c3a77; ROCm/ROCm:docs/release/gpu_os_support.md@91b4c3a77; ROCm/ROCm-docker:dev/Dockerfile-ubuntu-20.04@288cb05"
  5.1.0:
    route: classic
    ubuntu: {bionic: [5.4], focal: [5.13]}
    apt_url: https://repo.radeon.com/rocm/apt/5.1
    apt_suite: ubuntu
    driver: 22.10
    driver_url: https://repo.radeon.com/amdgpu/22.10/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/22.10/ubuntu/{codename}/amdgpu-install_22.10.50100-1_all.deb
    source: "ROCm/ROCm:docs/deploy/linux/installer/install.md@3ef81535d; ROCm/ROCm:docs/release/gpu_os_support.md@3ef81535d; ROCm/ROCm-docker:dev/Dockerfile-ubuntu-20.04@288cb05"
  5.1.1:
    route: classic
    ubuntu: {bionic: [], focal: []}
    ubuntu_complete: false
    apt_url: https://repo.radeon.com/rocm/apt/5.1.1
    apt_suite: ubuntu
    driver: 22.10.1
    driver_url: https://repo.radeon.com/amdgpu/22.10.1/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/22.10.1/ubuntu/{codename}/amdgpu-install_22.10.1.50101-1_all.deb
    source: "ROCm/ROCm:docs/deploy/linux/installer/install.md@26560ec4e; ROCm/ROCm-docker:dev/Dockerfile-ubuntu-20.04@288cb05"
  5.1.3:
    route: classic
    ubuntu: {bionic: [], focal: []}
    ubuntu_complete: false
    apt_url: https://repo.radeon.com/rocm/apt/5.1.3
    apt_suite: ubuntu
    driver: 22.10.3
    driver_url: https://repo.radeon.com/amdgpu/22.10.3/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/22.10.3/ubuntu/{codename}/amdgpu-install_22.10.3.50103-1_all.deb
    source: "ROCm/ROCm:docs/deploy/linux/installer/install.md@fdfd9187d; ROCm/ROCm-docker:dev/Dockerfile-ubuntu-20.04@288cb05"
  5.2.0:
    route: classic
    ubuntu: {bionic: [5.4], focal: [5.11, 5.13]}
    apt_url: https://repo.radeon.com/rocm/apt/5.2
    apt_suite: ubuntu
    driver: 22.20
    driver_url: https://repo.radeon.com/amdgpu/22.20/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/22.20/ubuntu/{codename}/amdgpu-install_22.20.50200-1_all.deb
    source: "ROCm/ROCm:docs/deploy/linux/installer/install.md@89e60882a; ROCm/ROCm:docs/release/gpu_os_support.md@89e60882a; ROCm/ROCm-docker:dev/Dockerfile-ubuntu-20.04@288cb05"
  5.2.1:
    route: classic
    ubuntu: {bionic: [], focal: []}
    ubuntu_complete: false
    apt_url: https://repo.radeon.com/rocm/apt/5.2.1
    apt_suite: ubuntu
    driver: 22.20.1
    driver_url: https://repo.radeon.com/amdgpu/22.20.1/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/22.20.1/ubuntu/{codename}/amdgpu-install_22.20.50201-1_all.deb
    source: "ROCm/ROCm:docs/deploy/linux/installer/install.md@9135d26d5; ROCm/ROCm-docker:dev/Dockerfile-ubuntu-20.04@288cb05; third-party reports; gist.github.com/jurgonaut/462a6bd9b87ed085fa0fe6c893536993"
  5.2.3:
    route: classic
    ubuntu: {bionic: [5.4], focal: [5.11, 5.13]}
    apt_url: https://repo.radeon.com/rocm/apt/5.2.3
    apt_suite: ubuntu
    driver: 22.20.3
    driver_url: https://repo.radeon.com/amdgpu/22.20.3/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/22.20.3/ubuntu/{codename}/amdgpu-install_22.20.50203-1_all.deb
    source: "ROCm/ROCm:docs/deploy/linux/installer/install.md@dacff66c6; ROCm/ROCm:docs/release/gpu_os_support.md@dacff66c6; ROCm/ROCm-docker:dev/Dockerfile-ubuntu-20.04@288cb05"
  5.3.0:
    route: classic
    ubuntu: {focal: [5.13, 5.15], jammy: [5.15, 5.17]}
    apt_url: https://repo.radeon.com/rocm/apt/5.3
    driver: 5.3
    driver_url: https://repo.radeon.com/amdgpu/5.3/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/5.3/ubuntu/{codename}/amdgpu-install_5.3.50300-1_all.deb
    source: "ROCm/ROCm:docs/deploy/linux/installer/install.md@5658eeb46; ROCm/ROCm:docs/release/gpu_os_support.md@5658eeb46"
  5.3.2:
    route: classic
    ubuntu: {focal: [5.13, 5.15], jammy: [5.15, 5.17]}
    apt_url: https://repo.radeon.com/rocm/apt/5.3.2
    driver: 5.3.2
    driver_url: https://repo.radeon.com/amdgpu/5.3.2/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/5.3.2/ubuntu/{codename}/amdgpu-install_5.3.50302-1_all.deb
    source: "ROCm/ROCm:docs/deploy/linux/installer/install.md@4720ecf62; ROCm/ROCm:docs/release/gpu_os_support.md@4720ecf62"
  5.3.3:
    route: classic
    ubuntu: {focal: [5.13, 5.15], jammy: [5.15, 5.17]}
    apt_url: https://repo.radeon.com/rocm/apt/5.3.3
    driver: 5.3.3
    driver_url: https://repo.radeon.com/amdgpu/5.3.3/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/5.3.3/ubuntu/{codename}/amdgpu-install_5.3.50303-1_all.deb
    source: "ROCm/ROCm:docs/deploy/linux/installer/install.md@9bfe4fcad; ROCm/ROCm:docs/release/gpu_os_support.md@9bfe4fcad"
  5.4.0:
    route: classic
    ubuntu: {focal: [5.15], jammy: [5.15, 5.17]}
    apt_url: https://repo.radeon.com/rocm/apt/5.4
    driver: 5.4
    driver_url: https://repo.radeon.com/amdgpu/5.4/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/5.4/ubuntu/{codename}/amdgpu-install_5.4.50400-1_all.deb
    source: "ROCm/ROCm:docs/deploy/linux/installer/install.md@dac34360f; ROCm/ROCm:docs/release/gpu_os_support.md@dac34360f"
  5.4.1:
    route: classic
    ubuntu: {focal: [5.15], jammy: [5.15, 5.17]}
    apt_url: https://repo.radeon.com/rocm/apt/5.4.1
    driver: 5.4.1
    driver_url: https://repo.radeon.com/amdgpu/5.4.1/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/5.4.1/ubuntu/{codename}/amdgpu-install_5.4.50401-1_all.deb
    source: "ROCm/ROCm:docs/deploy/linux/installer/install.md@2edcc3a6c; ROCm/ROCm:docs/release/gpu_os_support.md@2edcc3a6c"
  5.4.2:
    route: classic
    ubuntu: {focal: [5.15], jammy: [5.15, 5.17]}
    apt_url: https://repo.radeon.com/rocm/apt/5.4.2
    driver: 5.4.2
    driver_url: https://repo.radeon.com/amdgpu/5.4.2/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/5.4.2/ubuntu/{codename}/amdgpu-install_5.4.50402-1_all.deb
    source: "ROCm/ROCm:docs/deploy/linux/installer/install.md@459755491; ROCm/ROCm:docs/release/gpu_os_support.md@459755491"
  5.4.3:
    route: classic
    ubuntu: {focal: [5.15], jammy: [5.15, 5.17]}
    apt_url: https://repo.radeon.com/rocm/apt/5.4.3
    driver: 5.4.3
    driver_url: https://repo.radeon.com/amdgpu/5.4.3/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/5.4.3/ubuntu/{codename}/amdgpu-install_5.4.50403-1_all.deb
    source: "ROCm/ROCm:docs/deploy/linux/installer/install.md@b3d51b08e; ROCm/ROCm:docs/release/gpu_os_support.md@b3d51b08e"
  5.5.0:
    route: classic
    ubuntu: {focal: [5.15], jammy: [5.19]}
    apt_url: https://repo.radeon.com/rocm/apt/5.5
    driver: 5.5
    driver_url: https://repo.radeon.com/amdgpu/5.5/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/5.5/ubuntu/{codename}/amdgpu-install_5.5.50500-1_all.deb
    source: "ROCm/ROCm:docs/deploy/linux/installer/install.md@8e1883e3b; ROCm/ROCm:docs/release/gpu_os_support.md@8e1883e3b"
  5.5.1:
    route: classic
    ubuntu: {focal: [5.15], jammy: [5.19]}
    apt_url: https://repo.radeon.com/rocm/apt/5.5.1
    driver: 5.5.1
    driver_url: https://repo.radeon.com/amdgpu/5.5.1/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/5.5.1/ubuntu/{codename}/amdgpu-install_5.5.50501-1_all.deb
    source: "ROCm/ROCm:docs/deploy/linux/installer/install.md@e1ba50284; ROCm/ROCm:docs/release/gpu_os_support.md@e1ba50284"
  5.6.0:
    route: classic
    ubuntu: {focal: [5.15], jammy: [5.19]}
    apt_url: https://repo.radeon.com/rocm/apt/5.6
    driver: 5.6
    driver_url: https://repo.radeon.com/amdgpu/5.6/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/5.6/ubuntu/{codename}/amdgpu-install_5.6.50600-1_all.deb
    source: "ROCm/ROCm:docs/deploy/linux/installer/install.md@cd7898608; ROCm/ROCm:docs/release/gpu_os_support.md@cd7898608"
  5.6.1:
    route: classic
    ubuntu: {focal: [5.15], jammy: [5.19]}
    apt_url: https://repo.radeon.com/rocm/apt/5.6.1
    driver: 5.6.1
    driver_url: https://repo.radeon.com/amdgpu/5.6.1/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/5.6.1/ubuntu/{codename}/amdgpu-install_5.6.50601-1_all.deb
    source: "ROCm/ROCm:docs/deploy/linux/installer/install.md@0e0d89c45; ROCm/ROCm:docs/release/gpu_os_support.md@0e0d89c45"
  5.7.0:
    route: classic
    ubuntu: {focal: [5.15], jammy: [5.19, 6.2]}
    apt_url: https://repo.radeon.com/rocm/apt/5.7
    driver: 5.7
    driver_url: https://repo.radeon.com/amdgpu/5.7/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/5.7/ubuntu/{codename}/amdgpu-install_5.7.50700-1_all.deb
    source: "ROCm/ROCm:docs/deploy/linux/installer/install.md@30f6f2508; ROCm/ROCm:docs/release/gpu_os_support.md@30f6f2508"
  5.7.1:
    route: classic
    ubuntu: {focal: [5.15], jammy: [5.19, 6.2]}
    apt_url: https://repo.radeon.com/rocm/apt/5.7.1
    driver: 5.7.1
    driver_url: https://repo.radeon.com/amdgpu/5.7.1/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/5.7.1/ubuntu/{codename}/amdgpu-install_5.7.50701-1_all.deb
    source: "ROCm/ROCm:docs/deploy/linux/linux.template.jinja@7aada9a2a; ROCm/ROCm:docs/release/gpu_os_support.md@7aada9a2a"
  6.0.0:
    route: classic
    ubuntu: {focal: [5.15], jammy: [5.15, 5.19, 6.2, 6.5, 6.6]}
    apt_url: https://repo.radeon.com/rocm/apt/6.0
    driver: 6.0
    driver_url: https://repo.radeon.com/amdgpu/6.0/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/6.0/ubuntu/{codename}/amdgpu-install_6.0.60000-1_all.deb
    evidence: derived
    source: "ROCm/rocm-install-on-linux:docs/conf.py@4ffc2acda; ROCm/rocm-install-on-linux:docs/reference/system-requirements.rst@4ffc2acda; ROCm/legacy-rocm-build:docs/compatibility/compatibility-matrix-historical-6.0.csv@7d1262c36; ROCm/ROCm:docs/compatibility/compatibility-matrix.rst@08a048a22"
  6.0.2:
    route: classic
    ubuntu: {focal: [5.15], jammy: [5.15, 5.19, 6.2, 6.5, 6.6]}
    apt_url: https://repo.radeon.com/rocm/apt/6.0.2
    driver: 6.0.2
    driver_url: https://repo.radeon.com/amdgpu/6.0.2/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/6.0.2/ubuntu/{codename}/amdgpu-install_6.0.60002-1_all.deb
    evidence: derived
    source: "ROCm/rocm-install-on-linux:docs/conf.py@add6228e1; ROCm/rocm-install-on-linux:docs/reference/system-requirements.rst@add6228e1; ROCm/legacy-rocm-build:docs/compatibility/compatibility-matrix-historical-6.0.csv@7d1262c36; ROCm/ROCm:docs/compatibility/compatibility-matrix.rst@08a048a22"
  6.1.0:
    route: classic
    ubuntu: {focal: [5.15], jammy: [5.15, 6.2, 6.5]}
    apt_url: https://repo.radeon.com/rocm/apt/6.1
    driver: 6.1
    driver_url: https://repo.radeon.com/amdgpu/6.1/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/6.1/ubuntu/{codename}/amdgpu-install_6.1.60100-1_all.deb
    source: "ROCm/rocm-install-on-linux:docs/conf.py@06bf78188; ROCm/rocm-install-on-linux:docs/reference/system-requirements.rst@06bf78188"
  6.1.1:
    route: classic
    ubuntu: {focal: [5.15], jammy: [5.15, 6.2, 6.5]}
    apt_url: https://repo.radeon.com/rocm/apt/6.1.1
    driver: 6.1.1
    driver_url: https://repo.radeon.com/amdgpu/6.1.1/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/6.1.1/ubuntu/{codename}/amdgpu-install_6.1.60101-1_all.deb
    source: "ROCm/rocm-install-on-linux:docs/conf.py@ef4a396f5; ROCm/rocm-install-on-linux:docs/reference/system-requirements.rst@ef4a396f5"
  6.1.2:
    route: classic
    ubuntu: {focal: [5.15], jammy: [5.15, 6.2, 6.5]}
    apt_url: https://repo.radeon.com/rocm/apt/6.1.2
    driver: 6.1.2
    driver_url: https://repo.radeon.com/amdgpu/6.1.2/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/6.1.2/ubuntu/{codename}/amdgpu-install_6.1.60102-1_all.deb
    source: "ROCm/rocm-install-on-linux:docs/conf.py@70eabccab; ROCm/rocm-install-on-linux:docs/reference/system-requirements.rst@70eabccab"
  6.1.3:
    route: classic
    ubuntu: {jammy: []}
    ubuntu_complete: false
    apt_url: https://repo.radeon.com/rocm/apt/6.1.3
    driver: 6.1.3
    driver_url: https://repo.radeon.com/amdgpu/6.1.3/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/6.1.3/ubuntu/{codename}/amdgpu-install_6.1.60103-1_all.deb
    evidence: community
    source: "eliranwong/MultiAMDGPU_AIDev_Ubuntu:README.md@f846420"
  6.1.5:
    route: classic
    ubuntu: {focal: [5.15], jammy: [5.15, 6.2, 6.5, 6.8]}
    evidence: derived
    source: "ROCm/legacy-rocm-build:docs/compatibility/compatibility-matrix-historical-6.0.csv@7d1262c36; ROCm/ROCm:docs/compatibility/compatibility-matrix.rst@845520ff7; ROCm/ROCm:docs/compatibility/compatibility-matrix.rst@08a048a22"
  6.2.0:
    route: classic
    ubuntu: {jammy: [5.15, 6.5, 6.8], noble: [6.8]}
    apt_url: https://repo.radeon.com/rocm/apt/6.2
    driver: 6.2
    driver_url: https://repo.radeon.com/amdgpu/6.2/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/6.2/ubuntu/{codename}/amdgpu-install_6.2.60200-1_all.deb
    source: "ROCm/rocm-install-on-linux:docs/conf.py@86439fc98; ROCm/rocm-install-on-linux:docs/reference/system-requirements.rst@86439fc98; ROCm/ROCm:docs/compatibility/compatibility-matrix.rst@08a048a22"
  6.2.1:
    route: classic
    ubuntu: {jammy: [5.15, 6.5, 6.8], noble: [6.8]}
    apt_url: https://repo.radeon.com/rocm/apt/6.2.1
    driver: 6.2.1
    driver_url: https://repo.radeon.com/amdgpu/6.2.1/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/6.2.1/ubuntu/{codename}/amdgpu-install_6.2.60201-1_all.deb
    source: "ROCm/rocm-install-on-linux:docs/conf.py@e605245eb; ROCm/rocm-install-on-linux:docs/reference/system-requirements.rst@e605245eb; ROCm/ROCm:docs/compatibility/compatibility-matrix.rst@08a048a22"
  6.2.2:
    route: classic
    ubuntu: {jammy: [5.15, 6.5, 6.8], noble: [6.8]}
    apt_url: https://repo.radeon.com/rocm/apt/6.2.2
    driver: 6.2.2
    driver_url: https://repo.radeon.com/amdgpu/6.2.2/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/6.2.2/ubuntu/{codename}/amdgpu-install_6.2.60202-1_all.deb
    source: "ROCm/rocm-install-on-linux:docs/conf.py@bdb054c48; ROCm/rocm-install-on-linux:docs/reference/system-requirements.rst@bdb054c48; ROCm/ROCm:docs/compatibility/compatibility-matrix.rst@08a048a22"
  6.2.3:
    route: classic
    ubuntu: {jammy: []}
    ubuntu_complete: false
    apt_url: https://repo.radeon.com/rocm/apt/6.2.3
    driver: 6.2.3
    driver_url: https://repo.radeon.com/amdgpu/6.2.3/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/6.2.3/ubuntu/{codename}/amdgpu-install_6.2.60203-1_all.deb
    evidence: community
    source: "eliranwong/MultiAMDGPU_AIDev_Ubuntu:README.md@91652cf"
  6.2.4:
    route: classic
    ubuntu: {jammy: [5.15, 6.5, 6.8], noble: [6.8]}
    apt_url: https://repo.radeon.com/rocm/apt/6.2.4
    driver: 6.2.4
    driver_url: https://repo.radeon.com/amdgpu/6.2.4/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/6.2.4/ubuntu/{codename}/amdgpu-install_6.2.60204-1_all.deb
    source: "ROCm/legacy-rocm-build:docs/compatibility/compatibility-matrix-historical-6.0.csv@7d1262c36; Azure/azhpc-images:ubuntu/ubuntu-22.x/ubuntu-22.04-hpc/install_rocm.sh@5ae1b019; ROCm/ROCm:docs/compatibility/compatibility-matrix.rst@08a048a22"
  6.3.0:
    route: classic
    ubuntu: {jammy: [5.15, 6.8], noble: [6.8, 6.11]}
    apt_url: https://repo.radeon.com/rocm/apt/6.3
    driver: 6.3
    driver_url: https://repo.radeon.com/amdgpu/6.3/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/6.3/ubuntu/{codename}/amdgpu-install_6.3.60300-1_all.deb
    source: "ROCm/legacy-rocm-build:docs/compatibility/compatibility-matrix-historical-6.0.csv@7d1262c36; third-party reports; ROCm/ROCm:docs/compatibility/compatibility-matrix.rst@72970cda1"
  6.3.1:
    route: classic
    ubuntu: {jammy: [5.15, 6.8], noble: [6.8, 6.11]}
    apt_url: https://repo.radeon.com/rocm/apt/6.3.1
    driver: 6.3.1
    driver_url: https://repo.radeon.com/amdgpu/6.3.1/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/6.3.1/ubuntu/{codename}/amdgpu-install_6.3.60301-1_all.deb
    source: "ROCm/legacy-rocm-build:docs/compatibility/compatibility-matrix-historical-6.0.csv@7d1262c36; third-party reports; ROCm/ROCm:docs/compatibility/compatibility-matrix.rst@304d422ab"
  6.3.2:
    route: classic
    ubuntu: {jammy: [5.15, 6.8], noble: [6.8, 6.11]}
    apt_url: https://repo.radeon.com/rocm/apt/6.3.2
    driver: 6.3.2
    driver_url: https://repo.radeon.com/amdgpu/6.3.2/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/6.3.2/ubuntu/{codename}/amdgpu-install_6.3.60302-1_all.deb
    source: "ROCm/legacy-rocm-build:docs/compatibility/compatibility-matrix-historical-6.0.csv@7d1262c36; eliranwong/MultiAMDGPU_AIDev_Ubuntu:README.md@d787090; ROCm/ROCm:docs/compatibility/compatibility-matrix.rst@2a5163890"
  6.3.3:
    route: classic
    ubuntu: {jammy: [5.15, 6.8], noble: [6.8, 6.11]}
    apt_url: https://repo.radeon.com/rocm/apt/6.3.3
    driver: 6.3.3
    driver_url: https://repo.radeon.com/amdgpu/6.3.3/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/6.3.3/ubuntu/{codename}/amdgpu-install_6.3.60303-1_all.deb
    source: "ROCm/legacy-rocm-build:docs/compatibility/compatibility-matrix-historical-6.0.csv@7d1262c36; ROCm/ROCm:docs/compatibility/compatibility-matrix.rst@571578a8b; robertrosenbusch/gfx803_rocm:Dockerfile_rocm63_ollama_mini@47c26f7"
  6.3.4:
    route: classic
    ubuntu: {jammy: [], noble: []}
    ubuntu_complete: false
    apt_url: https://repo.radeon.com/rocm/apt/6.3.4
    driver: 6.3.4
    driver_url: https://repo.radeon.com/amdgpu/6.3.4/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/6.3.4/ubuntu/{codename}/amdgpu-install_6.3.60304-1_all.deb
    evidence: community
    source: "eliranwong/MultiAMDGPU_AIDev_Ubuntu:README.md@ed2e52b"
  6.4.0:
    route: classic
    ubuntu: {jammy: [5.15, 6.8], noble: [6.8, 6.11]}
    apt_url: https://repo.radeon.com/rocm/apt/6.4
    driver: 6.4
    driver_url: https://repo.radeon.com/amdgpu/6.4/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/6.4/ubuntu/{codename}/amdgpu-install_6.4.60400-1_all.deb
    source: "ROCm/legacy-rocm-build:docs/compatibility/compatibility-matrix-historical-6.0.csv@7d1262c36; Azure/azhpc-images:versions.json@85f99f47; ROCm/legacy-rocm-build:docs/compatibility/compatibility-matrix.rst@6b03bfe3c"
  6.4.1:
    route: classic
    ubuntu: {jammy: [5.15, 6.8], noble: [6.8, 6.11]}
    apt_url: https://repo.radeon.com/rocm/apt/6.4.1
    driver: 6.4.1
    driver_url: https://repo.radeon.com/amdgpu/6.4.1/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/6.4.1/ubuntu/{codename}/amdgpu-install_6.4.60401-1_all.deb
    evidence: derived
    source: "ROCm/legacy-rocm-build:docs/compatibility/compatibility-matrix-historical-6.0.csv@7d1262c36; third-party reports; ROCm/legacy-rocm-build:docs/compatibility/compatibility-matrix.rst"
  6.4.2:
    route: classic
    ubuntu: {jammy: [5.15, 6.8], noble: [6.8, 6.11]}
    apt_url: https://repo.radeon.com/rocm/apt/6.4.2
    driver: 6.4.2
    driver_url: https://repo.radeon.com/amdgpu/6.4.2/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/6.4.2/ubuntu/{codename}/amdgpu-install_6.4.60402-1_all.deb
    source: "eliranwong/MultiAMDGPU_AIDev_Ubuntu:README.md@1655335; ROCm/legacy-rocm-build:docs/compatibility/compatibility-matrix.rst"
  6.4.3:
    route: classic
    ubuntu: {jammy: [5.15, 6.8], noble: [6.8, 6.11]}
    apt_url: https://repo.radeon.com/rocm/apt/6.4.3
    driver: 6.4.3
    driver_url: https://repo.radeon.com/amdgpu/6.4.3/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/6.4.3/ubuntu/{codename}/amdgpu-install_6.4.60403-1_all.deb
    source: "Azure/azhpc-images:versions.json@76540184; ROCm/legacy-rocm-build:docs/compatibility/compatibility-matrix.rst"
  6.4.4:
    route: classic
    ubuntu: {jammy: [], noble: []}
    ubuntu_complete: false
    apt_url: https://repo.radeon.com/rocm/apt/6.4.4
    driver: 6.4.4
    driver_url: https://repo.radeon.com/amdgpu/6.4.4/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/6.4.4/ubuntu/{codename}/amdgpu-install_6.4.60404-1_all.deb
    evidence: community
    source: "Azure/azhpc-images:versions.json@4b5ebb28; third-party reports"
  7.0.0:
    route: classic
    ubuntu: {jammy: [5.15, 6.8], noble: [6.8, 6.14]}
    apt_url: https://repo.radeon.com/rocm/apt/7.0
    graphics_url: https://repo.radeon.com/graphics/7.0/ubuntu
    driver: 30.10
    driver_url: https://repo.radeon.com/amdgpu/30.10/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/7.0/ubuntu/{codename}/amdgpu-install_7.0.70000-1_all.deb
    source: "ROCm/rocm-install-on-linux:docs/conf.py; ROCm/rocm-install-on-linux:docs/reference/system-requirements.rst; third-party reports"
  7.0.1:
    route: classic
    ubuntu: {jammy: [5.15, 6.8], noble: [6.8, 6.14]}
    apt_url: https://repo.radeon.com/rocm/apt/7.0.1
    graphics_url: https://repo.radeon.com/graphics/7.0.1/ubuntu
    driver: 30.10.1
    driver_url: https://repo.radeon.com/amdgpu/30.10.1/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/7.0.1/ubuntu/{codename}/amdgpu-install_7.0.1.70001-1_all.deb
    evidence: derived
    source: "ROCm/amdgpu-docs:docs/conf.py@67902e2; Mateusz-Dera/ROCm-AI-Installer:install.sh@92706a1; ROCm/legacy-rocm-build:docs/compatibility/compatibility-matrix.rst; ROCm/rocm-install-on-linux:docs/reference/system-requirements.rst"
  7.0.2:
    route: classic
    ubuntu: {jammy: [5.15, 6.8], noble: [6.8, 6.14]}
    apt_url: https://repo.radeon.com/rocm/apt/7.0.2
    graphics_url: https://repo.radeon.com/graphics/7.0.2/ubuntu
    driver: 30.10.2
    driver_url: https://repo.radeon.com/amdgpu/30.10.2/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/7.0.2/ubuntu/{codename}/amdgpu-install_7.0.2.70002-1_all.deb
    source: "ROCm/amdgpu-docs:docs/conf.py@7302d99; eliranwong/MultiAMDGPU_AIDev_Ubuntu:README.md@262fd2d; ROCm/legacy-rocm-build:docs/compatibility/compatibility-matrix.rst"
  7.0.3:
    route: classic
    ubuntu: {jammy: [], noble: []}
    ubuntu_complete: false
    apt_url: https://repo.radeon.com/rocm/apt/7.0.3
    graphics_url: https://repo.radeon.com/graphics/7.0.3/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/7.0.3/ubuntu/{codename}/amdgpu-install_7.0.3.70003-1_all.deb
    evidence: community
    source: "Azure/azhpc-images:versions.json@067dea34; third-party reports"
  7.1.0:
    route: classic
    ubuntu: {jammy: [5.15, 6.8], noble: [6.8, 6.14]}
    apt_url: https://repo.radeon.com/rocm/apt/7.1
    graphics_url: https://repo.radeon.com/graphics/7.1/ubuntu
    driver: 30.20
    driver_url: https://repo.radeon.com/amdgpu/30.20/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/7.1/ubuntu/{codename}/amdgpu-install_7.1.70100-1_all.deb
    source: "ROCm/legacy-rocm-build:docs/compatibility/compatibility-matrix.rst; third-party reports; Mateusz-Dera/ROCm-AI-Installer:install.sh@116a9ee"
  7.1.1:
    route: classic
    ubuntu: {jammy: [5.15, 6.8], noble: [6.8, 6.14]}
    apt_url: https://repo.radeon.com/rocm/apt/7.1.1
    graphics_url: https://repo.radeon.com/graphics/7.1.1/ubuntu
    driver: 30.20.1
    driver_url: https://repo.radeon.com/amdgpu/30.20.1/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/7.1.1/ubuntu/{codename}/amdgpu-install_7.1.1.70101-1_all.deb
    evidence: derived
    source: "ROCm/amd-rocm-programming-guide:docs/conf.py@e236a82; ROCm/legacy-rocm-build:docs/compatibility/compatibility-matrix.rst; AMD 7.2.1 release notes (a copy)"
  7.2.0:
    route: classic
    ubuntu: {jammy: [5.15, 6.8], noble: [6.8, 6.14]}
    apt_url: https://repo.radeon.com/rocm/apt/7.2
    graphics_url: https://repo.radeon.com/graphics/7.2/ubuntu
    driver: 30.30
    driver_url: https://repo.radeon.com/amdgpu/30.30/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/7.2/ubuntu/{codename}/amdgpu-install_7.2.70200-1_all.deb
    evidence: derived
    source: "third-party reports; Azure/azhpc-images:versions.json@b03d32ff; AMD 7.2.0 release notes (a copy); AMD 7.2.1 release notes (a copy); ROCm/legacy-rocm-build:docs/compatibility/compatibility-matrix.rst"
  7.2.1:
    route: classic
    ubuntu: {jammy: [5.15, 6.8], noble: [6.8, 6.17]}
    apt_url: https://repo.radeon.com/rocm/apt/7.2.1
    graphics_url: https://repo.radeon.com/graphics/7.2.1/ubuntu
    driver: 30.30.1
    driver_url: https://repo.radeon.com/amdgpu/30.30.1/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/7.2.1/ubuntu/{codename}/amdgpu-install_7.2.1.70201-1_all.deb
    evidence: derived
    source: "ROCm/amd-rocm-programming-guide:docs/conf.py; ROCm/legacy-rocm-build:docs/compatibility/compatibility-matrix.rst; AMD 7.2.1 release notes (a copy); AMD 7.2.4 system requirements (a copy)"
  7.2.2:
    route: classic
    ubuntu: {jammy: [5.15, 6.8], noble: [6.8, 6.17]}
    apt_url: https://repo.radeon.com/rocm/apt/7.2.2
    graphics_url: https://repo.radeon.com/graphics/7.2.1/ubuntu
    driver: 30.30.2
    driver_url: https://repo.radeon.com/amdgpu/30.30.2/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/7.2.2/ubuntu/{codename}/amdgpu-install_7.2.2.70202-1_all.deb
    installer_fault: it adds a graphics source that does not exist
    single_only: its versioned packages only supplement those of 7.2.1
    caution: Its driver repository was published late and its installer is faulty.
    evidence: derived
    source: "ROCm/legacy-rocm-build:docs/compatibility/compatibility-matrix.rst; amd/HPCTrainingDock:rocm/scripts/rocm_setup.sh@a295c35; third-party reports; AMD 7.2.1 release notes (a copy); AMD 7.2.4 system requirements (a copy)"
  7.2.3:
    route: classic
    ubuntu: {jammy: [5.15, 6.8], noble: [6.8, 6.17]}
    apt_url: https://repo.radeon.com/rocm/apt/7.2.3
    graphics_url: https://repo.radeon.com/graphics/7.2.3/ubuntu
    driver: 30.30.3
    driver_url: https://repo.radeon.com/amdgpu/30.30.3/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/7.2.3/ubuntu/{codename}/amdgpu-install_7.2.3.70203-1_all.deb
    evidence: derived
    source: "ROCm/amd-rocm-programming-guide:docs/conf.py; ROCm/legacy-rocm-build:docs/compatibility/compatibility-matrix.rst; AMD 7.2.1 release notes (a copy); AMD 7.2.4 system requirements (a copy)"
  7.2.4:
    route: classic
    ubuntu: {jammy: [5.15, 6.8], noble: [6.8, 6.17]}
    apt_url: https://repo.radeon.com/rocm/apt/7.2.4
    graphics_url: https://repo.radeon.com/graphics/7.2.4/ubuntu
    driver: 30.30.4
    driver_url: https://repo.radeon.com/amdgpu/30.30.4/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/7.2.4/ubuntu/{codename}/amdgpu-install_7.2.4.70204-1_all.deb
    source: "ROCm/legacy-rocm-build:docs/compatibility/compatibility-matrix.rst; ROCm/rocm-install-on-linux:docs/install/install-methods/package-manager/package-manager-ubuntu.rst@af50ec78e; third-party reports; AMD 7.2.4 system requirements (a copy)"
  7.9.0:
    route: amdrocm
    preview: true
    ubuntu_complete: false
    source: "ROCm/legacy-rocm-build:docs/about/versions.md@568a6a0c8"
  7.10.0:
    route: amdrocm
    preview: true
    ubuntu_complete: false
    source: "ROCm/TheRock:(tag therock-7.10)@599890bae"
  7.11.0:
    route: amdrocm
    preview: true
    ubuntu: {jammy: [], noble: []}
    apt_url: https://repo.amd.com/rocm/packages/ubuntu{yymm}
    apt_suite: stable
    key: amdrocm-preview
    source: "AMD 7.11 install page (a copy); amd/HPCTrainingDock:rocm/scripts/rocm_setup.sh@a295c35"
  7.12.0:
    route: amdrocm
    preview: true
    ubuntu: {jammy: [5.15], noble: [6.8]}
    apt_url: https://repo.amd.com/rocm/packages/ubuntu{yymm}
    apt_suite: stable
    key: amdrocm-preview
    evidence: derived
    source: "amd/HPCTrainingDock:rocm/scripts/rocm_setup.sh@a295c35; AMD 7.12 install page (a copy)"
  7.13.0:
    route: amdrocm
    preview: true
    ubuntu: {jammy: [5.15], noble: [6.8, 6.17], resolute: [7.0]}
    apt_url: https://repo.amd.com/rocm/packages/ubuntu{yymm}
    apt_suite: stable
    key: amdrocm-preview
    driver: 31.30
    driver_url: https://repo.radeon.com/amdgpu/31.30/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/31.30/ubuntu/{codename}/amdgpu-install_31.30.313000-1_all.deb
    source: "ROCm/legacy-rocm-build:docs/compatibility/include/system-instinct.rst@3d572f196; amd/HPCTrainingDock:rocm/scripts/rocm_setup.sh@a295c35; third-party reports; ROCm/legacy-rocm-build:docs/compatibility/include/system-radeon.rst@c9d3b1a54; ROCm/legacy-rocm-build:docs/compatibility/include/system-ryzen.rst@3d572f196"
  7.14.0:
    route: amdrocm
    ubuntu: {jammy: [5.15, 6.8], noble: [6.8, 6.17], resolute: [7.0]}
    apt_url: https://repo.amd.com/rocm/packages-multi-arch/ubuntu{yymm}
    apt_suite: stable
    key: amdrocm-multi-arch
    driver: 31.40
    driver_url: https://repo.radeon.com/amdgpu/31.40/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/31.40/ubuntu/{codename}/amdgpu-install_26.13.26130000-2369674.{version}_all.deb
    evidence: derived
    source: "ROCm/legacy-rocm-build:docs/install/include/200-install.rst@03f04fe03; third-party reports; ROCm/rocm-docs:docs/compatibility/include/system-instinct.rst@f753b78fd; ROCm/rocm-docs:docs/compatibility/include/system-radeon.rst@bcabec9de; ROCm/rocm-docs:docs/compatibility/include/system-ryzen.rst@bcabec9de"
  7.14.1:
    route: amdrocm
    ubuntu: {jammy: [5.15, 6.8], noble: [6.8, 6.17], resolute: [7.0]}
    apt_url: https://repo.amd.com/rocm/packages-multi-arch/ubuntu{yymm}
    apt_suite: stable
    key: amdrocm-multi-arch
    driver: 31.40.1
    driver_url: https://repo.radeon.com/amdgpu/31.40.1/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/31.40.1/ubuntu/{codename}/amdgpu-install_31.40.1.314001-1_all.deb
    evidence: derived
    source: "ROCm/legacy-rocm-build:docs/install/include/200-install.rst; third-party reports; ROCm/rocm-docs:docs/compatibility/include/system-instinct.rst@f753b78fd; ROCm/rocm-docs:docs/compatibility/include/system-radeon.rst@bcabec9de; ROCm/rocm-docs:docs/compatibility/include/system-ryzen.rst@bcabec9de"
  10.0.0:
    route: amdrocm
    ubuntu: {jammy: [5.15, 6.8], noble: [6.8, 6.17], resolute: [7.0]}
    apt_url: https://stable.repo.amd.com/rocm/core/packages/ubuntu{yymm}
    apt_suite: stable
    key: amdrocm
    driver: 31.50
    driver_url: https://repo.radeon.com/amdgpu/31.50/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/31.50/ubuntu/{codename}/amdgpu-install_31.50.315000-1_all.deb
    source: "ROCm/TheRock:RELEASES.md@1a70157f2; third-party reports; ROCm/rocm-docs:docs/install/include/200-install.rst@0c31064a0; ROCm/rocm-docs:docs/data/os-support.yaml@1d2ba3f7b"
  10.1.0:
    route: amdrocm
    ubuntu: {jammy: [], noble: [6.8, 7.0], resolute: [7.0]}
    ubuntu_complete: false
    apt_url: https://stable.repo.amd.com/rocm/core/packages/ubuntu{yymm}
    apt_suite: stable
    key: amdrocm
    driver: 31.60
    driver_url: https://repo.radeon.com/amdgpu/31.60/ubuntu
    installer_url: https://repo.radeon.com/amdgpu-install/31.60/ubuntu/{codename}/amdgpu-install_31.60.316000-1_all.deb
    evidence: community
    source: "ROCm/TheRock:RELEASES.md@1a70157f2; third-party reports"
  10.2.0:
    route: amdrocm
    ubuntu: {noble: [], resolute: []}
    ubuntu_complete: false
    apt_url: https://stable.repo.amd.com/rocm/core/packages/ubuntu{yymm}
    apt_suite: stable
    key: amdrocm
    driver: 31.70
    driver_url: https://repo.radeon.com/amdgpu/31.70/ubuntu
    evidence: community
    source: "AMD-Ecosystem/ai-ecosystem:docs/frameworks/jax/include/rocm10.2.0-pip-install.rst@dffd3c007; third-party reports"
