# A workspace of its own, so that pnpm does not use the root's lockfile.
packages: []
