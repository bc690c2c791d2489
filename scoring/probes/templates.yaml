# The built-in scene templates. docs/reference/cases.md says how to replace any of their keys.
prompt: >-
  Draw {subject} {pose}, as an SVG with viewBox="{viewbox}".
  Place it {region} of the frame, filling the box {subject_box}.
  Add {object} {layering} it, filling the box {object_box}, so that the two overlap.
  Light the scene from {light}, and show this with shading and a cast shadow.
  Give the {subject_id} the id "{subject_id}" and the {object_id} the id "{object_id}".
  Keep these parts of the {subject_id} visible, and use their names as ids: {parts}.
round_part: "{part} (a circle)"
basis: The {subject_id} is {pose}.

tags: {task: svg-scene, input: text, language: en}

canvases: [[512, 512], [640, 480], [800, 600], [900, 600], [1024, 1024], [600, 750]]

subjects:
  duck: {phrase: a duck, aspect: 1.1, parts: [head, body, wing]}
  hedgehog: {phrase: a hedgehog, aspect: 1.4, parts: [spines, face, feet]}
  sheep: {phrase: a sheep, aspect: 1.25, parts: [head, fleece, legs]}
  snail: {phrase: a snail, aspect: 1.35, parts: [shell, body, feelers]}
  turtle: {phrase: a turtle, aspect: 1.45, parts: [shell, head, legs]}
  cat: {phrase: a cat, aspect: 1.15, parts: [head, body, tail, legs]}
  fox: {phrase: a fox, aspect: 1.45, parts: [head, body, tail, legs]}
  penguin: {phrase: a penguin, aspect: 0.75, parts: [body, beak, flipper, feet]}
  rabbit: {phrase: a rabbit, aspect: 0.9, parts: [ears, head, body, feet]}
  van:
    phrase: a camper van
    aspect: 1.45
    parts: [body, windows, front-wheel, rear-wheel]
    round: [front-wheel, rear-wheel]
  dinosaur: {phrase: a dinosaur, aspect: 1.3, parts: [head, body, tail, legs, plates]}
  elephant: {phrase: an elephant, aspect: 1.45, parts: [head, trunk, ear, body, legs]}
  pelican: {phrase: a pelican, aspect: 1.1, parts: [head, beak, body, wing, legs]}
  robot: {phrase: a robot, aspect: 0.67, parts: [head, antenna, torso, arms, legs]}
  tractor:
    phrase: a tractor
    aspect: 1.25
    parts: [cab, hood, exhaust, front-wheel, rear-wheel]
    round: [front-wheel, rear-wheel]

poses:
  facing-left: standing level and facing left
  facing-right: standing level and facing right
  leaping: leaping to the right with its front raised
  tipping: facing left and tipping forward

objects:
  barrel: {phrase: a barrel, aspect: 0.8}
  bush: {phrase: a bush, aspect: 1.35}
  fence: {phrase: a short fence, aspect: 1.25}
  pumpkin: {phrase: a pumpkin, aspect: 1.1}
  rock: {phrase: a rock, aspect: 1.3}
  toadstool: {phrase: a giant toadstool, aspect: 1.0}

layerings:
  in-front: in front of
  behind: behind

regions:
  top-left: in the top left
  top: at the top center
  top-right: in the top right
  left: at the middle left
  center: in the center
  right: at the middle right
  bottom-left: in the bottom left
  bottom: at the bottom center
  bottom-right: in the bottom right

lights:
  top-left: the top left
  top: directly above
  top-right: the top right
  left: the left
  right: the right
  bottom-left: the bottom left
  bottom: directly below
  bottom-right: the bottom right
