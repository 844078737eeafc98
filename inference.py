"""Let a language model play, by OpenEnv's convention. See docs/models.md, or `python inference.py --help`."""

from arena.eval.openenv_script import main

if __name__ == "__main__":
    main()
