# Settings here apply to every host, over those under `all: vars:` in lab.yaml. A file named after
# a group applies to that group. docs/settings.md lists them. For example:
#
#     rocm_hold_kernel = True
