# shellcheck shell=bash disable=SC2154
# The image that the user named, and the project's working copy, stay.
docker rmi "rocmfleet/$NAME:current" "rocmfleet/$NAME:base" || true
rmdir "$PROJECTS/$NAME" "$PROJECTS" 2>/dev/null || true
for kind in container commit image-rocm "owner container" image; do forget "$kind" "$NAME"; done
if [ -z "$(recorded image)" ]; then
    rm -f /etc/systemd/system/docker.service.d/rocmfleet.conf
    forget docker-network
fi
