# The state that bench.py asks of rocmfleet, file for file, with Ansible's own modules.
- hosts: all
  become: true
  gather_facts: false
  vars:
    release: 6.2.4
    keyring: /etc/apt/keyrings/rocmfleet-radeon.gpg
  tasks:
    - name: Install what apt needs to trust a repository
      ansible.builtin.apt: {name: [ca-certificates, gpg]}
    - name: Trust AMD's key
      ansible.builtin.apt_key:
        url: https://repo.radeon.com/rocm/rocm.gpg.key
        id: "{{ rocm_signing_keys[0] }}"
        keyring: "{{ keyring }}"
    - name: Add the sources
      ansible.builtin.copy: {src: "{{ rendered }}/sources", dest: /etc/apt/sources.list.d/rocmfleet.list, mode: "644"}
      register: sources
    - name: Pin the release
      ansible.builtin.copy: {src: "{{ rendered }}/pins", dest: /etc/apt/preferences.d/rocmfleet, mode: "644"}
    - name: Install ROCm
      ansible.builtin.apt: {name: [rocm-hip-runtime], update_cache: "{{ sources.changed }}"}
    - name: Set up login shells
      ansible.builtin.copy: {src: "{{ rendered }}/profile", dest: /etc/profile.d/rocmfleet.sh, mode: "644"}
    - name: Set up other sessions
      ansible.builtin.copy: {src: "{{ rendered }}/environment", dest: /etc/environment, mode: "644"}
    - name: Add ROCm to the loader's path
      ansible.builtin.copy: {src: "{{ rendered }}/loader", dest: /etc/ld.so.conf.d/00-rocmfleet.conf, mode: "644"}
      notify: Run ldconfig
    - name: Point /opt/rocm at the release
      ansible.builtin.file: {src: "/opt/rocm-{{ release }}", dest: /etc/alternatives/rocm, state: link}
    - name: Let the user open the GPU
      ansible.builtin.user: {name: ops, groups: [video, render], append: true}
  handlers:
    - name: Run ldconfig
      ansible.builtin.command: ldconfig
