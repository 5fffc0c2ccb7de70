# shellcheck shell=bash
# Makes the site ready for a static host.

SITE_ARCHIVE=build/zeropoint-site.zip

# Packs build/site, with index.html at the top, into the absolute path $1 or else $SITE_ARCHIVE.
archive_site() {
  local archive=${1:-$PWD/$SITE_ARCHIVE}
  (cd build/site && cmake -E tar cf "$archive" --format=zip -- *)
}

publish_site() {
  build_for_browsers
  archive_site "$PWD/$SITE_ARCHIVE"
  say "The site is in build/site/, and in $SITE_ARCHIVE"
}
