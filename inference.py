"""Let a language model play, by OpenEnv's convention. See docs/models.md, or `python inference.py --help`."""

from arena.eval.inference import main

if __name__ == "__main__":
    main()
