// The manual's commands that do not run as they stand. Each rule that matches a command as it is
// written is applied, in order. The result is a command for session.sh.

/** @type {[RegExp, string][]} */
export const rewrites = [
  // ---- Run by another test, or by a long run ----
  [/^(\w+=\S+ )*make (-C build )?[a-z].*/, 'true # The target is the test. See references.mjs.'],
  [/^\.\/dev .*/, 'true # CI starts that way. See references.mjs.'],
  [/^npm ci$|^npm run lint$/, "run_by dev 'npm ci' 'npm run --silent lint'"],
  [/^tests\/web\/run.sh (\S+)$/, 'run_by tests/web/all.mjs $1'],
  [/^apt install .*weftd_.*/, 'run_by packaging/tests/life-cycle.sh "packages install weftd" && ' +
    'systemctl start weftd'],
  [/^apt install .*vulkan_.*/, 'run_by packaging/tests/life-cycle.sh "weft-backend-{vulkan"'],
  [/^journalctl -u weftd$/, "run_by packaging/tests/life-cycle.sh '$&'"],
  [/^sudo systemd-sysusers/, 'run_by packaging/debian/control installsysusers'],
  [/^sudo make install$/, `run_by tests/kit/plugin.sh '"$MAKE" install'`],
  [/^WEFT_SWEEP_POINTS=.* 'reals\/\*cpu'$/, "run_by tests/prelude/reals.c 'bounds_on_cpu)'"],
  [/^weft (conform --device directcompute)$/, "run_by tests/directcompute/conform.sh '$1'"],
  [/^WEFT_DEVICE=rank mpirun .*/, 'run_by tests/kit/mpi.sh mpirun'],
  [/^promtool query instant .* (\w+)$/, 'run_by tests/sensors/scrape.sh "promtool query" $1'],

  // ---- Not run ----
  [/^micromamba create .*/, 'true # It downloads an optional peer.'],
  [/^editor /, 'test -f '],
  [/ && systemctl reload prometheus$/, ''],

  // ---- Moved to the test's own folder, user and daemon ----
  [/\bsudo (?=install|tee|systemctl)/g, ''],
  [/(?<= )\/(etc|usr|var)\//g, 'system/$1/'],
  [/ -o _weft\b/, ''],
  [/ _weft\b/, ' "$$(id -g)"'],
  [/^weftd (.*) &$/, 'start_daemon $1'],
  [/ && cd acme$/, '$& && cp "$$source/examples/saxpy.cl" .'],
  [/^awk (.*) (\S+) >(\S+)$/, '(cd "$$source" && awk $1 $2 | cmp - $3)'],

  // ---- Shortened ----
  [/\bweft conform (?!.*--filter)/, '$&--filter ranges/queries '],
  [/(?<=--filter )memory\/\S*/, 'memory/null'],
  [/(?<=--filter )ranges\/(?= |$)/, 'ranges/queries'],
  [/^weft bench(?!.*--filter)/, '$& --filter latency'],
  [/^weft bench/, '$& --seconds 0.01'],
  [/(?<=differential\/compare .*--count )\d+/, '1'],

  // ---- Meant to fail ----
  [/.* n=4 --global 4 --device reference$/, 'fails_with "out-of-bounds read" $&'],
];
