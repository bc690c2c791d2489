name: Answer quality
dimensions:
  - name: Correctness
    summary: Is what it says true, and does it agree with the expected answer, if one is shown?
    levels:
      - score: 1
        label: Wrong
        description: The main answer is false, made up, or contradicts the expected one.
      - score: 2
        label: Mostly right
        description: The main answer is right, but you can point to a wrong detail or step.
      - score: 3
        label: Right
        description: You can point to nothing that is false.
  - name: Completeness
    summary: Is everything that was asked for there?
    levels:
      - score: 1
        label: Unanswered
        description: It dodges or refuses a fair request, or stops before the main answer.
      - score: 2
        label: Partly answered
        description: The main answer is there; a lesser part of the request is left out.
      - score: 3
        label: Fully answered
        description: Every part of the request is dealt with.
  - name: Instructions
    summary: Does it keep to the form, length, language and tone that were asked for?
    levels:
      - score: 1
        label: Ignored
        description: It breaks an instruction so that the reply can't be used as it is.
      - score: 2
        label: Mostly kept
        description: It breaks an instruction, but can be used all the same.
      - score: 3
        label: Kept
        description: It keeps every instruction, or the prompt gives none.
  - name: Clarity
    summary: Can the answer be found and understood?
    levels:
      - score: 1
        label: Unclear
        description: After reading it twice, you can't say what its answer is.
      - score: 2
        label: Takes effort
        description: The answer is there, among padding, repetition or muddled steps.
      - score: 3
        label: Clear
        description: One reading is enough, and nothing would be better left out.
