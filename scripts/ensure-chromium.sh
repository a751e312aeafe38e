#!/bin/sh
# Install Chromium unless one starts already. The argument is a Python that has Playwright.
set -eu

. "$(dirname "$0")/as-root.sh"

python=$1
package=chromium-headless-shell

starts() {
  "$python" -c '
from site_builder.system.browser import chromium
from site_builder.core.errors import SiteBuilderError

try:
    with chromium():
        pass
except SiteBuilderError as error:
    raise SystemExit(error)
'
}

starts && exit 0
# An install would not be used while the setting names another program.
[ -z "${CHROMIUM:-}" ] || exit 1

echo "Installing Chromium."
if ! as_root apt-get update -qq 2>/dev/null; then
  "$python" -m playwright install --no-shell chromium
elif apt-cache show "$package" 2>/dev/null | grep -qx "Package: $package"; then
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$package"
else
  # Ubuntu packages Chromium only as a snap, which does not run in a container.
  "$python" -m playwright install --no-shell --with-deps chromium
fi
starts
