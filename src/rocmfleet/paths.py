"""The files that rocmfleet owns on a host."""

LEDGER = "/var/lib/rocmfleet/ledger"
DEPLOYED = "/var/lib/rocmfleet/settings.json"
UPGRADE_LOCK = "/var/lib/rocmfleet/upgrade-lock.json"
KEPT = "/var/lib/rocmfleet/kept"
KEPT_DEPLOYED = f"{KEPT}/settings.json"
KEPT_BY = f"{KEPT}/upgrade"
REBUILT = "/var/lib/rocmfleet/rebuilt"
SOURCES = "/etc/apt/sources.list.d/rocmfleet.list"
PINS = "/etc/apt/preferences.d/rocmfleet"
PROFILE = "/etc/profile.d/rocmfleet.sh"
# The loader takes the first match, and ROCm's packages add files of their own here.
LOADER = "/etc/ld.so.conf.d/00-rocmfleet.conf"
UDEV = "/etc/udev/rules.d/99-rocmfleet.rules"
# Sorts last, since cloud images assign GRUB's variables outright in their own files.
GRUB = "/etc/default/grub.d/zz-rocmfleet.cfg"
SYSCTL = "/etc/sysctl.d/99-zz-rocmfleet.conf"
# Under /run, so that any reboot clears it.
REBOOT_DUE = "/run/rocmfleet/reboot-due"
STEP_LOCK = "/run/rocmfleet/lock"
HOLDER = "/run/rocmfleet/holder"
# Seconds for which a deploy that has gone silent keeps its hold.
LEASE = 120
CA = "/usr/local/share/ca-certificates/rocmfleet.crt"
PROXY = "/etc/rocmfleet/proxy"
KEYRINGS = "/etc/apt/keyrings/rocmfleet-"
ENVIRONMENTS = "/opt/rocm-envs"
PROJECTS = "/opt/rocm-projects"
TOKENS = "/etc/rocmfleet"
# Each is followed by an environment's or container's name.
LAUNCHERS = "/usr/local/bin/rocm-run-"
SERVICES = "/etc/systemd/system/rocmfleet-"

# Shared with the admin: only a marked block in it is ours.
ENVIRONMENT = "/etc/environment"

RECORDS = (LEDGER, DEPLOYED, UPGRADE_LOCK, KEPT_DEPLOYED, KEPT_BY)
TEXT_FILES = (*RECORDS, PINS, PROFILE, LOADER, UDEV, GRUB, SYSCTL, REBOOT_DUE, CA, ENVIRONMENT)
