# A mixed lab of practice hosts. `rocmfleet sandbox up inventories/lab.py` starts them.
#
# For a real host, drop `sandbox` and add `ansible_host` and `ansible_user` as needed. Keep
# `rocm_reboot: true` only if the deploy may reboot that machine.
all:
  children:
    old_cards:
      hosts:
        polaris: # RX 570
          sandbox: {os: "20.04", gpus: ["1002:67df"]}
          rocm_reboot: true
          rocm_release: "4.2"
          rocm_frameworks: [tensorflow]
        vega: # MI25
          sandbox: {os: "20.04", kernel: 5.15.0-117-generic, gpus: ["1002:6860"]}
          rocm_reboot: true
          rocm_release: "4.5.2"
          rocm_driver: "5.4.3"
          rocm_usecases: [rocm, dkms]
          rocm_method: amdgpu-install
          rocm_frameworks: [torch]
        stock: # RX 580, with Debian's real ROCm packages
          sandbox: {os: debian-12, gpus: ["1002:67df"]}
          rocm_reboot: true
          rocm_release: distro
    workstations:
      hosts:
        navi: # RX 6900 XT beside a Ryzen's graphics
          sandbox: {os: "22.04", gpus: ["1002:73bf", "1002:164e"]}
          rocm_reboot: true
          rocm_release: "6.2.4"
          rocm_extra_releases: ["5.7.1"]
          rocm_frameworks: [torch]
        rdna4: # RX 9070 XT
          sandbox: {os: "26.04", gpus: ["1002:7550"]}
          rocm_reboot: true
          rocm_release: auto
          rocm_frameworks: [torch, jax]
    servers:
      hosts:
        instinct: # 8 x MI300X
          sandbox:
            os: "24.04"
            gpus: [&mi300x "1002:74a1", *mi300x, *mi300x, *mi300x, *mi300x, *mi300x, *mi300x, *mi300x]
          rocm_reboot: true
          rocm_release: "7.2"
          rocm_usecases: [mlsdk]
          rocm_frameworks: [torch]
