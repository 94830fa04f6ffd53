site_name: iwrkd
site_dir: build/site
use_directory_urls: false  # so that the site also opens from a folder

theme:
  name: readthedocs
  highlightjs: false  # it would come from another server

nav:
  - README.md
  - Your language:
      - docs/adapting.md
      - docs/field-data.md
      - docs/word-lists.md
      - docs/editor.md
  - Your corpus:
      - docs/tables.md
      - docs/text.md
      - docs/formats.md
  - Your program:
      - docs/parsing.md
      - docs/training.md
      - docs/hub.md
      - docs/performance.md
      - docs/api.md
  - Background:
      - docs/results.md
      - docs/method.md
      - docs/architecture.md
      - CHANGELOG.md
  - Research:
      - research/README.md
      - research/methods.md
      - research/experiments.md
      - research/reproduction.md

not_in_nav: /model_cards/

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - toc: {permalink: true}

hooks: [docs/site_hooks.py]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            members_order: source
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            docstring_section_style: list
            docstring_options: {warnings: false}
            filters:
              - "!^_"
              # PyTorch or our own back ends call these, and users do not.
              - "!^(train|score|splitter|batch_subwords|evaluating|inferring|stored_file|device|of)$"
              - "!^(trained_fingerprint|network_outputs|name_relations)$"
