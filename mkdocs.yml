site_name: fsbench
site_description: Which columns to keep, and leak-free benchmarks of feature selection
site_dir: build/site
strict: true
use_directory_urls: false  # so that the pages also open from the disk
exclude_docs: tools/

theme:
  name: material
  font: false  # the site loads nothing from the network
  icon:
    logo: material/table-column
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: blue grey
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: blue grey
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight, toc.integrate]
extra_css: [site.css]

validation:
  links:
    absolute_links: warn
    anchors: warn
    unrecognized_links: warn

hooks: [docs/tools/site_hooks.py, docs/tools/selector_reference.py]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            docstring_section_style: list
            heading_level: 3
            members_order: source
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_source: false
            show_labels: false
            line_length: 90
            filters: ["!^_"]

markdown_extensions:
  - attr_list
  - mkdocs-click
  - pymdownx.highlight:
      pygments_lang_class: true
  - pymdownx.superfences
  - tables
  - toc:
      permalink: true
      toc_depth: 3
      # The same anchors as on GitHub, so that one link serves both.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

# This sets the order. A page that is not listed joins the end of its folder's section.
nav:
  - Home: index.md
  - Tutorials:
      - tutorials/which-columns.md
      - tutorials/own-model.md
      - tutorials/survival.md
      - tutorials/new-selector.md
  - Guides:
      - guides/select.md
      - guides/own-model.md
      - guides/survival.md
      - guides/apply-and-check.md
      - guides/data.md
      - guides/datasets.md
      - guides/study.md
      - guides/report.md
      - guides/suites.md
      - guides/extending.md
      - guides/other-languages.md
      - guides/evolutionary.md
      - guides/verify.md
      - guides/clusters.md
  - Reference:
      - reference/cli.md
      - reference/api.md
      - reference/selectors.md
      - reference/config.md
      - reference/answer.md
      - reference/glossary.md
  - Methods:
      - methods/auto.md
      - methods/answer.md
      - methods/models.md
      - methods/filters.md
      - methods/boosted.md
      - methods/error-control.md
      - methods/searches.md
      - methods/survival.md
      - methods/statistics.md
  - Measurements:
      - measurements/select.md
      - measurements/select-answer.md
      - measurements/check.md
      - measurements/survival.md
      - measurements/error-control.md
      - measurements/boards.md
      - measurements/fronts.md
      - measurements/rivals.md
      - measurements/filters.md
      - measurements/reproduction.md
      - measurements/performance.md
      - measurements/worker-pools.md
  - Development:
      - architecture.md
      - writing-docs.md
