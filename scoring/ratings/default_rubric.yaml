name: Drawing quality
dimensions:
  - name: Structural correctness
    summary: Are the parts that were asked for there, and joined as they should be?
    levels:
      - score: 1
        label: Clearly missing
        description: A main part is absent, floats free or is joined in the wrong place.
      - score: 2
        label: Basically satisfied
        description: Every main part is there and joined; a lesser one is missing, miscounted or misplaced.
      - score: 3
        label: Complete and natural
        description: Every part that the prompt names is there, in the right number and place.
  - name: Geometric precision
    summary: Proportion, alignment and which shape covers which
    levels:
      - score: 1
        label: Clearly missing
        description: Sizes or angles are wrong at a glance, or the subject runs off the canvas.
      - score: 2
        label: Basically satisfied
        description: Proportions are about right, but you can point to a gap, a stray line or a wrong overlap.
      - score: 3
        label: Complete and natural
        description: Proportions are right, edges meet, and nearer things cover farther ones.
  - name: Detail richness
    summary: Light, material and setting
    levels:
      - score: 1
        label: Clearly missing
        description: Flat shapes only, with no shading, texture or setting.
      - score: 2
        label: Basically satisfied
        description: Has one or two of shading, texture and setting, or has them in patches.
      - score: 3
        label: Complete and natural
        description: Shading, texture and setting are all there, and support the subject.
  - name: Visual plausibility
    summary: Does it read as what was asked for?
    levels:
      - score: 1
        label: Clearly missing
        description: Without the prompt you could not name the subject, or would name another.
      - score: 2
        label: Basically satisfied
        description: You could name the subject, but its pose, light or footing looks wrong.
      - score: 3
        label: Complete and natural
        description: Subject and action read at once, and nothing in the scene looks impossible.
  - name: Editability
    summary: Judge from the Structure panel, not the picture
    counts_as_failure: false
    levels:
      - score: 1
        label: Clearly missing
        description: Loose shapes or unnamed groups; no part can be found by its name.
      - score: 2
        label: Basically satisfied
        description: Some main parts are named, or the names say little (g1, layer2).
      - score: 3
        label: Complete and natural
        description: Each main part has a group or shape of its own, named for what it is.
