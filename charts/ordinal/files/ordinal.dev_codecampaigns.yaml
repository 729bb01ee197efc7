---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: codecampaigns.ordinal.dev
spec:
  group: ordinal.dev
  names:
    categories:
    - ordinal
    kind: CodeCampaign
    listKind: CodeCampaignList
    plural: codecampaigns
    shortNames:
    - camp
    singular: codecampaign
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.formatRef.name
      name: Format
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .spec.count
      name: Count
      type: integer
    - jsonPath: .status.redeemed
      name: Redeemed
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A CodeCampaign is a batch of redemption codes, and the time in
          which they may be redeemed.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec says which codes the campaign has, and when they may
              be redeemed.
            properties:
              adopt:
                description: Adopt takes over codes that another system printed.
                properties:
                  first:
                    description: First is the number of the first code.
                    format: int64
                    maximum: 4294967295
                    minimum: 0
                    type: integer
                  redeemed:
                    description: Redeemed lists the numbers that are spent, such as
                      "7" or "10-12". Write [] if none is.
                    items:
                      maxLength: 21
                      pattern: ^[0-9]{1,10}(-[0-9]{1,10})?$
                      type: string
                    maxItems: 50000
                    type: array
                    x-kubernetes-list-type: atomic
                  tag:
                    description: Tag is the four bits that the codes have beside their
                      numbers.
                    format: int32
                    maximum: 15
                    minimum: 0
                    type: integer
                required:
                - first
                - redeemed
                - tag
                type: object
              count:
                description: Count is how many codes there are. It is required unless
                  there is a PublicCode.
                format: int64
                maximum: 4294967295
                minimum: 1
                type: integer
              delivery:
                default: Export
                description: |-
                  Delivery is how the codes reach people. Export gives them all as a list, and Assign gives them one by one.
                  AssignBound does too, and then only the subject that a code was given to can redeem it. Any but Export needs a format with history.
                enum:
                - Export
                - Assign
                - AssignBound
                type: string
              endsAt:
                description: EndsAt is when the campaign ends. Once it has passed,
                  it cannot be put off.
                format: date-time
                pattern: ^[2-9][0-9-]{9}T[0-9:]{6}[0-5][0-9]([.][0-9]{1,9})?(Z|[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                type: string
              first:
                description: First pins the number of the first code. It may be set
                  at any time, and cannot contradict what is on record.
                format: int64
                maximum: 4294967295
                minimum: 0
                type: integer
              formatRef:
                description: FormatRef names a SerialFormat that has code.
                properties:
                  name:
                    description: Name is that of the object, which must be in the
                      same namespace.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
              publicCode:
                description: |-
                  PublicCode is one chosen word in place of Count, such as SPRING25: from 3 to 32 letters, digits or underscores.
                  Letter case, spaces and hyphens do not matter. It needs a format with history.
                maxLength: 64
                minLength: 1
                type: string
              startsAt:
                description: StartsAt is when redemption starts, such as 2027-03-01T00:00:00Z.
                format: date-time
                pattern: ^[2-9][0-9-]{9}T[0-9:]{6}[0-5][0-9]([.][0-9]{1,9})?(Z|[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                type: string
              state:
                default: Draft
                description: State is what the team wants. The first Enabled takes
                  the campaign's numbers.
                enum:
                - Draft
                - Enabled
                - Paused
                - Ended
                type: string
              uses:
                default: 1
                description: Uses is how often each code may be in use. It may be
                  raised, and never lowered. More than 1 needs a format with history.
                format: int64
                maximum: 4294967295
                minimum: 1
                type: integer
              usesPerSubject:
                description: UsesPerSubject is how often one subject may use the campaign.
                  A redemption must then name its subject. It needs a format with
                  history.
                format: int64
                maximum: 4294967295
                minimum: 1
                type: integer
            required:
            - formatRef
            type: object
            x-kubernetes-validations:
            - message: 'formatRef, count and adopt cannot change once a campaign has
                left Draft: its codes may be printed. For more codes, create another
                campaign'
              rule: oldSelf.state == 'Draft' || self.formatRef == oldSelf.formatRef
                && has(self.count) == has(oldSelf.count) && (!has(self.count) || self.count
                == oldSelf.count) && has(self.adopt) == has(oldSelf.adopt) && (!has(self.adopt)
                || self.adopt == oldSelf.adopt)
            - fieldPath: .state
              message: 'cannot go back to Draft: use Paused'
              rule: oldSelf.state == 'Draft' || self.state != 'Draft'
            - fieldPath: .state
              message: 'cannot leave Ended: create a campaign with another name'
              rule: oldSelf.state != 'Ended' || self.state == 'Ended'
            - fieldPath: .endsAt
              message: must be after startsAt
              rule: '!has(self.startsAt) || !has(self.endsAt) || self.startsAt < self.endsAt'
            - fieldPath: .first
              message: 'an adopted campaign has its first number in adopt.first: remove
                this one'
              rule: '!has(self.first) || !has(self.adopt)'
            - fieldPath: .first
              message: first and count reach past 4294967295, the highest number of
                any code
              rule: '!has(self.first) || !has(self.count) || self.first + self.count
                <= 4294967296'
            - message: 'a campaign has either count or publicCode: give exactly one'
              rule: has(self.count) != has(self.publicCode)
            - fieldPath: .publicCode
              message: 'is one word for everybody, so its campaign takes no first,
                adopt or delivery: remove those'
              rule: '!has(self.publicCode) || !has(self.first) && !has(self.adopt)
                && self.delivery == ''Export'''
            - fieldPath: .delivery
              message: 'adopted codes are already out, so they cannot be assigned:
                remove delivery'
              rule: '!has(self.adopt) || self.delivery == ''Export'''
            - message: 'delivery and publicCode cannot change once a campaign has
                left Draft: its codes may be out. Create another campaign'
              rule: oldSelf.state == 'Draft' || self.delivery == oldSelf.delivery
                && has(self.publicCode) == has(oldSelf.publicCode) && (!has(self.publicCode)
                || self.publicCode == oldSelf.publicCode)
          status:
            default: {}
            description: Status is what the operator has seen of the campaign, with
              its counts.
            properties:
              assigned:
                description: Assigned counts the codes that have been given out one
                  by one.
                format: int64
                type: integer
              conditions:
                description: Conditions say whether the campaign is Ready, is Reconciling,
                  or is Stalled until a person acts. Their messages say what to do.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              first:
                description: First is the number of the first code, once the campaign
                  has its numbers. Copy it to spec.first, so that Git knows it too.
                format: int64
                type: integer
              observedGeneration:
                default: -1
                description: ObservedGeneration is the generation that the conditions
                  describe, or -1 at first.
                format: int64
                type: integer
              phase:
                description: Phase is what spec.state and the clock make of the campaign.
                  Codes are redeemed only while it is Active.
                enum:
                - Draft
                - Scheduled
                - Active
                - Paused
                - Ended
                type: string
              redeemed:
                description: Redeemed counts redemptions, those that have been released
                  too. All four counts are refreshed at most every 30 seconds.
                format: int64
                type: integer
              released:
                description: Released counts the redemptions that have been given
                  back.
                format: int64
                type: integer
              revoked:
                description: Revoked counts the codes that are revoked now.
                format: int64
                type: integer
              uses:
                description: Uses is how often each code may be in use, once that
                  is on record and is more than 1.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - fieldPath: .spec.uses
          message: 'cannot be lowered below status.uses: codes may be in use that
            often. Pause or end the campaign, or revoke its codes'
          rule: '!has(oldSelf.status) || !has(oldSelf.status.uses) || self.spec.uses
            >= oldSelf.status.uses || self.spec.uses >= oldSelf.spec.uses'
    served: true
    storage: true
    subresources:
      status: {}
