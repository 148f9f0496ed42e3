#!/usr/bin/env bash
# deb.sh BUILD OUT: packs a build that was configured with --prefix=/usr as a .deb in OUT.
set -euo pipefail
build=$1 out=$2

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tree=$work/debian/uopviz
meson install -C "$build" --destdir "$tree" --no-rebuild --quiet
gzip -9n "$tree/usr/share/man/man1/uopviz.1"
mv "$tree/usr/share/doc/uopviz/LICENSE" "$tree/usr/share/doc/uopviz/copyright"

version=$("$tree/usr/bin/uopviz" --version | cut -d' ' -f2)
architecture=$(dpkg --print-architecture)
mkdir "$tree/DEBIAN"
touch "$work/debian/control"
libraries=$(cd "$work" && dpkg-shlibdeps -O "$tree/usr/bin/uopviz" | sed 's/^shlibs:Depends=//')

cat >"$tree/DEBIAN/control" <<CONTROL
Package: uopviz
Version: $version
Architecture: $architecture
Maintainer: The uopviz authors
Section: devel
Priority: optional
Installed-Size: $(du -sk "$tree/usr" | cut -f1)
Depends: $libraries, adwaita-icon-theme, librsvg2-common, fonts-dejavu-core
Suggests: c-compiler, opencl-icd, ocl-icd-libopencl1, glslang-tools, libvulkan1, mesa-vulkan-drivers
Description: visualizer and debugger for compiler rewrite passes
 Records every rule firing of a tinygrad-style compiler, steps through them in a
 window, names the one that broke a kernel, and runs the result through LLVM.
 It also opens the traces that tinygrad saves.
CONTROL

chmod -R u+w,go-w,a+rX "$tree"
dpkg-deb --root-owner-group --build "$tree" "$out/uopviz_${version}_$architecture.deb"
