from trapline.cli.main import main

raise SystemExit(main())
