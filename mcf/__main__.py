from mcf.cli import main

raise SystemExit(main())
