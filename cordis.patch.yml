- insert:
    - id: dsh-guard-tui
      name: dsh-guard-tui
