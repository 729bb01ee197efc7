---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: sequencegroups.ordinal.dev
spec:
  group: ordinal.dev
  names:
    categories:
    - ordinal
    kind: SequenceGroup
    listKind: SequenceGroupList
    plural: sequencegroups
    shortNames:
    - seqg
    singular: sequencegroup
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Degraded")].status
      name: Degraded
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    - jsonPath: .status.endpoint
      name: Endpoint
      priority: 1
      type: string
    - jsonPath: .status.version
      name: Version
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="UpToDate")].reason
      name: Upgrade
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A SequenceGroup is a set of keys, the stores that hold their
          counters, and the allocator that serves them.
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
            description: Spec declares the group's keys, the stores that hold their
              counters, and the allocator that serves them.
            properties:
              access:
                default: {}
                description: Access says who may call the allocator.
                properties:
                  allow:
                    description: Allow lists who is let in. In Network mode, so is
                      the group's own namespace.
                    items:
                      description: A Caller is someone who may call the allocator.
                      properties:
                        actions:
                          description: Actions are what the caller may do, in Token
                            mode. None includes another. The default is Allocate.
                          items:
                            description: An Action is something that a caller may
                              be granted.
                            enum:
                            - Allocate
                            - Redeem
                            - Export
                            - Read
                            - Void
                            - Reclaim
                            - Release
                            - Revoke
                            - Assign
                            - History
                            type: string
                          maxItems: 10
                          minItems: 1
                          type: array
                          x-kubernetes-list-type: set
                        cluster:
                          description: Cluster is the name of one of clusters, for
                            a caller that runs there. The default is this cluster.
                          maxLength: 63
                          minLength: 1
                          type: string
                        namespace:
                          description: Namespace is the one that the caller runs in.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        serviceAccount:
                          description: ServiceAccount is the name of the one account
                            that is let in, in Token mode. The default is any in the
                            namespace.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          type: string
                      required:
                      - namespace
                      type: object
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: atomic
                  clusters:
                    description: Clusters are other clusters whose tokens are accepted.
                      Their accounts get only the entries of allow that name their
                      cluster.
                    items:
                      description: A Cluster is another cluster whose ServiceAccounts
                        may call.
                      properties:
                        issuers:
                          description: 'Issuers are those that the cluster''s tokens
                            may have: one, or two while it changes.'
                          items:
                            description: An Issuer is the iss claim of a cluster's
                              tokens, such as https://kubernetes.default.svc. It is
                              compared exactly, and never called.
                            maxLength: 512
                            pattern: ^[!-~]+$
                            type: string
                          maxItems: 8
                          minItems: 1
                          type: array
                          x-kubernetes-list-type: set
                        jwksKey:
                          default: jwks.json
                          description: JWKSKey is the key of the Secret that holds
                            them.
                          maxLength: 253
                          pattern: ^[-._a-zA-Z0-9]+$
                          type: string
                        name:
                          description: Name is what allow calls the cluster. Journals
                            and histories record it before each of its accounts.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        secretRef:
                          description: |-
                            SecretRef names a Secret with the cluster's public signing keys, as "kubectl get --raw /openid/v1/jwks" prints them there.
                            A change is picked up with no restart.
                          properties:
                            name:
                              description: Name is that of the object, which must
                                be in the same namespace.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                              type: string
                          required:
                          - name
                          type: object
                      required:
                      - issuers
                      - name
                      - secretRef
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  issuers:
                    description: |-
                      Issuers are accepted in this cluster's tokens, besides the one that its API server announces.
                      While the cluster's issuer changes, list the old one and the new one. Only this cluster's keys vouch for them.
                    items:
                      description: An Issuer is the iss claim of a cluster's tokens,
                        such as https://kubernetes.default.svc. It is compared exactly,
                        and never called.
                      maxLength: 512
                      pattern: ^[!-~]+$
                      type: string
                    maxItems: 8
                    type: array
                    x-kubernetes-list-type: set
                  mode:
                    default: Network
                    description: Mode is Network to let in whole namespaces through
                      a NetworkPolicy, or Token to ask each caller for a ServiceAccount's
                      token.
                    enum:
                    - Network
                    - Token
                    type: string
                type: object
                x-kubernetes-validations:
                - fieldPath: .allow
                  message: 'a NetworkPolicy cannot enforce serviceAccount or actions:
                    set mode to Token, or remove them'
                  rule: self.mode == 'Token' || !has(self.allow) || self.allow.all(c,
                    !has(c.serviceAccount) && !has(c.actions))
                - message: 'issuers and clusters say whose tokens to accept: set mode
                    to Token, or remove them'
                  rule: self.mode == 'Token' || !has(self.issuers) && !has(self.clusters)
                - fieldPath: .allow
                  message: 'names a cluster that is not in clusters: add it there,
                    or leave cluster out for an account of this one'
                  rule: '!has(self.allow) || self.allow.all(a, !has(a.cluster) ||
                    has(self.clusters) && self.clusters.exists(c, c.name == a.cluster))'
              allocator:
                default: {}
                description: Allocator shapes the group's pods.
                properties:
                  affinity:
                    description: Affinity draws the pods to some nodes or pods, or
                      keeps them from those, as in a pod's spec.
                    properties:
                      nodeAffinity:
                        description: Describes node affinity scheduling rules for
                          the pod.
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: |-
                              The scheduler will prefer to schedule pods to nodes that satisfy
                              the affinity expressions specified by this field, but it may choose
                              a node that violates one or more of the expressions. The node that is
                              most preferred is the one with the greatest sum of weights, i.e.
                              for each node that meets all of the scheduling requirements (resource
                              request, requiredDuringScheduling affinity expressions, etc.),
                              compute a sum by iterating through the elements of this field and adding
                              "weight" to the sum if the node matches the corresponding matchExpressions; the
                              node(s) with the highest sum are the most preferred.
                            items:
                              description: |-
                                An empty preferred scheduling term matches all objects with implicit weight 0
                                (i.e. it's a no-op). A null preferred scheduling term matches no objects (i.e. is also a no-op).
                              properties:
                                preference:
                                  description: A node selector term, associated with
                                    the corresponding weight.
                                  properties:
                                    matchExpressions:
                                      description: A list of node selector requirements
                                        by node's labels.
                                      items:
                                        description: |-
                                          A node selector requirement is a selector that contains values, a key, and an operator
                                          that relates the key and values.
                                        properties:
                                          key:
                                            description: The label key that the selector
                                              applies to.
                                            type: string
                                          operator:
                                            description: |-
                                              Represents a key's relationship to a set of values.
                                              Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                            type: string
                                          values:
                                            description: |-
                                              An array of string values. If the operator is In or NotIn,
                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                              the values array must be empty. If the operator is Gt or Lt, the values
                                              array must have a single element, which will be interpreted as an integer.
                                              This array is replaced during a strategic merge patch.
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    matchFields:
                                      description: A list of node selector requirements
                                        by node's fields.
                                      items:
                                        description: |-
                                          A node selector requirement is a selector that contains values, a key, and an operator
                                          that relates the key and values.
                                        properties:
                                          key:
                                            description: The label key that the selector
                                              applies to.
                                            type: string
                                          operator:
                                            description: |-
                                              Represents a key's relationship to a set of values.
                                              Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                            type: string
                                          values:
                                            description: |-
                                              An array of string values. If the operator is In or NotIn,
                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                              the values array must be empty. If the operator is Gt or Lt, the values
                                              array must have a single element, which will be interpreted as an integer.
                                              This array is replaced during a strategic merge patch.
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                  x-kubernetes-map-type: atomic
                                weight:
                                  description: Weight associated with matching the
                                    corresponding nodeSelectorTerm, in the range 1-100.
                                  format: int32
                                  type: integer
                              required:
                              - preference
                              - weight
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: |-
                              If the affinity requirements specified by this field are not met at
                              scheduling time, the pod will not be scheduled onto the node.
                              If the affinity requirements specified by this field cease to be met
                              at some point during pod execution (e.g. due to an update), the system
                              may or may not try to eventually evict the pod from its node.
                            properties:
                              nodeSelectorTerms:
                                description: Required. A list of node selector terms.
                                  The terms are ORed.
                                items:
                                  description: |-
                                    A null or empty node selector term matches no objects. The requirements of
                                    them are ANDed.
                                    The TopologySelectorTerm type implements a subset of the NodeSelectorTerm.
                                  properties:
                                    matchExpressions:
                                      description: A list of node selector requirements
                                        by node's labels.
                                      items:
                                        description: |-
                                          A node selector requirement is a selector that contains values, a key, and an operator
                                          that relates the key and values.
                                        properties:
                                          key:
                                            description: The label key that the selector
                                              applies to.
                                            type: string
                                          operator:
                                            description: |-
                                              Represents a key's relationship to a set of values.
                                              Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                            type: string
                                          values:
                                            description: |-
                                              An array of string values. If the operator is In or NotIn,
                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                              the values array must be empty. If the operator is Gt or Lt, the values
                                              array must have a single element, which will be interpreted as an integer.
                                              This array is replaced during a strategic merge patch.
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    matchFields:
                                      description: A list of node selector requirements
                                        by node's fields.
                                      items:
                                        description: |-
                                          A node selector requirement is a selector that contains values, a key, and an operator
                                          that relates the key and values.
                                        properties:
                                          key:
                                            description: The label key that the selector
                                              applies to.
                                            type: string
                                          operator:
                                            description: |-
                                              Represents a key's relationship to a set of values.
                                              Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                            type: string
                                          values:
                                            description: |-
                                              An array of string values. If the operator is In or NotIn,
                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                              the values array must be empty. If the operator is Gt or Lt, the values
                                              array must have a single element, which will be interpreted as an integer.
                                              This array is replaced during a strategic merge patch.
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                  x-kubernetes-map-type: atomic
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - nodeSelectorTerms
                            type: object
                            x-kubernetes-map-type: atomic
                        type: object
                      podAffinity:
                        description: Describes pod affinity scheduling rules (e.g.
                          co-locate this pod in the same node, zone, etc. as some
                          other pod(s)).
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: |-
                              The scheduler will prefer to schedule pods to nodes that satisfy
                              the affinity expressions specified by this field, but it may choose
                              a node that violates one or more of the expressions. The node that is
                              most preferred is the one with the greatest sum of weights, i.e.
                              for each node that meets all of the scheduling requirements (resource
                              request, requiredDuringScheduling affinity expressions, etc.),
                              compute a sum by iterating through the elements of this field and adding
                              "weight" to the sum if the node has pods which matches the corresponding podAffinityTerm; the
                              node(s) with the highest sum are the most preferred.
                            items:
                              description: The weights of all of the matched WeightedPodAffinityTerm
                                fields are added per-node to find the most preferred
                                node(s)
                              properties:
                                podAffinityTerm:
                                  description: Required. A pod affinity term, associated
                                    with the corresponding weight.
                                  properties:
                                    labelSelector:
                                      description: |-
                                        A label query over a set of resources, in this case pods.
                                        If it's null, this PodAffinityTerm matches with no Pods.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  operator represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                                type: string
                                              values:
                                                description: |-
                                                  values is an array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. This array is replaced during a strategic
                                                  merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: |-
                                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    matchLabelKeys:
                                      description: |-
                                        MatchLabelKeys is a set of pod label keys to select which pods will
                                        be taken into consideration. The keys are used to lookup values from the
                                        incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                        to select the group of existing pods which pods will be taken into consideration
                                        for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                        pod labels will be ignored. The default value is empty.
                                        The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                        Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    mismatchLabelKeys:
                                      description: |-
                                        MismatchLabelKeys is a set of pod label keys to select which pods will
                                        be taken into consideration. The keys are used to lookup values from the
                                        incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                        to select the group of existing pods which pods will be taken into consideration
                                        for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                        pod labels will be ignored. The default value is empty.
                                        The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                        Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    namespaceSelector:
                                      description: |-
                                        A label query over the set of namespaces that the term applies to.
                                        The term is applied to the union of the namespaces selected by this field
                                        and the ones listed in the namespaces field.
                                        null selector and null or empty namespaces list means "this pod's namespace".
                                        An empty selector ({}) matches all namespaces.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  operator represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                                type: string
                                              values:
                                                description: |-
                                                  values is an array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. This array is replaced during a strategic
                                                  merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: |-
                                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    namespaces:
                                      description: |-
                                        namespaces specifies a static list of namespace names that the term applies to.
                                        The term is applied to the union of the namespaces listed in this field
                                        and the ones selected by namespaceSelector.
                                        null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologyKey:
                                      description: |-
                                        This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                        the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                        whose value of the label with key topologyKey matches that of any node on which any of the
                                        selected pods is running.
                                        Empty topologyKey is not allowed.
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  description: |-
                                    weight associated with matching the corresponding podAffinityTerm,
                                    in the range 1-100.
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: |-
                              If the affinity requirements specified by this field are not met at
                              scheduling time, the pod will not be scheduled onto the node.
                              If the affinity requirements specified by this field cease to be met
                              at some point during pod execution (e.g. due to a pod label update), the
                              system may or may not try to eventually evict the pod from its node.
                              When there are multiple elements, the lists of nodes corresponding to each
                              podAffinityTerm are intersected, i.e. all terms must be satisfied.
                            items:
                              description: |-
                                Defines a set of pods (namely those matching the labelSelector
                                relative to the given namespace(s)) that this pod should be
                                co-located (affinity) or not co-located (anti-affinity) with,
                                where co-located is defined as running on a node whose value of
                                the label with key <topologyKey> matches that of any node on which
                                a pod of the set of pods is running
                              properties:
                                labelSelector:
                                  description: |-
                                    A label query over a set of resources, in this case pods.
                                    If it's null, this PodAffinityTerm matches with no Pods.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label
                                        selector requirements. The requirements are
                                        ANDed.
                                      items:
                                        description: |-
                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                          relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that
                                              the selector applies to.
                                            type: string
                                          operator:
                                            description: |-
                                              operator represents a key's relationship to a set of values.
                                              Valid operators are In, NotIn, Exists and DoesNotExist.
                                            type: string
                                          values:
                                            description: |-
                                              values is an array of string values. If the operator is In or NotIn,
                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                              the values array must be empty. This array is replaced during a strategic
                                              merge patch.
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: |-
                                        matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                        map is equivalent to an element of matchExpressions, whose key field is "key", the
                                        operator is "In", and the values array contains only "value". The requirements are ANDed.
                                      type: object
                                  type: object
                                  x-kubernetes-map-type: atomic
                                matchLabelKeys:
                                  description: |-
                                    MatchLabelKeys is a set of pod label keys to select which pods will
                                    be taken into consideration. The keys are used to lookup values from the
                                    incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                    to select the group of existing pods which pods will be taken into consideration
                                    for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                    pod labels will be ignored. The default value is empty.
                                    The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                    Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                mismatchLabelKeys:
                                  description: |-
                                    MismatchLabelKeys is a set of pod label keys to select which pods will
                                    be taken into consideration. The keys are used to lookup values from the
                                    incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                    to select the group of existing pods which pods will be taken into consideration
                                    for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                    pod labels will be ignored. The default value is empty.
                                    The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                    Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                namespaceSelector:
                                  description: |-
                                    A label query over the set of namespaces that the term applies to.
                                    The term is applied to the union of the namespaces selected by this field
                                    and the ones listed in the namespaces field.
                                    null selector and null or empty namespaces list means "this pod's namespace".
                                    An empty selector ({}) matches all namespaces.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label
                                        selector requirements. The requirements are
                                        ANDed.
                                      items:
                                        description: |-
                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                          relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that
                                              the selector applies to.
                                            type: string
                                          operator:
                                            description: |-
                                              operator represents a key's relationship to a set of values.
                                              Valid operators are In, NotIn, Exists and DoesNotExist.
                                            type: string
                                          values:
                                            description: |-
                                              values is an array of string values. If the operator is In or NotIn,
                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                              the values array must be empty. This array is replaced during a strategic
                                              merge patch.
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: |-
                                        matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                        map is equivalent to an element of matchExpressions, whose key field is "key", the
                                        operator is "In", and the values array contains only "value". The requirements are ANDed.
                                      type: object
                                  type: object
                                  x-kubernetes-map-type: atomic
                                namespaces:
                                  description: |-
                                    namespaces specifies a static list of namespace names that the term applies to.
                                    The term is applied to the union of the namespaces listed in this field
                                    and the ones selected by namespaceSelector.
                                    null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                topologyKey:
                                  description: |-
                                    This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                    the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                    whose value of the label with key topologyKey matches that of any node on which any of the
                                    selected pods is running.
                                    Empty topologyKey is not allowed.
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      podAntiAffinity:
                        description: Describes pod anti-affinity scheduling rules
                          (e.g. avoid putting this pod in the same node, zone, etc.
                          as some other pod(s)).
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: |-
                              The scheduler will prefer to schedule pods to nodes that satisfy
                              the anti-affinity expressions specified by this field, but it may choose
                              a node that violates one or more of the expressions. The node that is
                              most preferred is the one with the greatest sum of weights, i.e.
                              for each node that meets all of the scheduling requirements (resource
                              request, requiredDuringScheduling anti-affinity expressions, etc.),
                              compute a sum by iterating through the elements of this field and subtracting
                              "weight" from the sum if the node has pods which matches the corresponding podAffinityTerm; the
                              node(s) with the highest sum are the most preferred.
                            items:
                              description: The weights of all of the matched WeightedPodAffinityTerm
                                fields are added per-node to find the most preferred
                                node(s)
                              properties:
                                podAffinityTerm:
                                  description: Required. A pod affinity term, associated
                                    with the corresponding weight.
                                  properties:
                                    labelSelector:
                                      description: |-
                                        A label query over a set of resources, in this case pods.
                                        If it's null, this PodAffinityTerm matches with no Pods.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  operator represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                                type: string
                                              values:
                                                description: |-
                                                  values is an array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. This array is replaced during a strategic
                                                  merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: |-
                                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    matchLabelKeys:
                                      description: |-
                                        MatchLabelKeys is a set of pod label keys to select which pods will
                                        be taken into consideration. The keys are used to lookup values from the
                                        incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                        to select the group of existing pods which pods will be taken into consideration
                                        for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                        pod labels will be ignored. The default value is empty.
                                        The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                        Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    mismatchLabelKeys:
                                      description: |-
                                        MismatchLabelKeys is a set of pod label keys to select which pods will
                                        be taken into consideration. The keys are used to lookup values from the
                                        incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                        to select the group of existing pods which pods will be taken into consideration
                                        for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                        pod labels will be ignored. The default value is empty.
                                        The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                        Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    namespaceSelector:
                                      description: |-
                                        A label query over the set of namespaces that the term applies to.
                                        The term is applied to the union of the namespaces selected by this field
                                        and the ones listed in the namespaces field.
                                        null selector and null or empty namespaces list means "this pod's namespace".
                                        An empty selector ({}) matches all namespaces.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  operator represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                                type: string
                                              values:
                                                description: |-
                                                  values is an array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. This array is replaced during a strategic
                                                  merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: |-
                                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    namespaces:
                                      description: |-
                                        namespaces specifies a static list of namespace names that the term applies to.
                                        The term is applied to the union of the namespaces listed in this field
                                        and the ones selected by namespaceSelector.
                                        null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologyKey:
                                      description: |-
                                        This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                        the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                        whose value of the label with key topologyKey matches that of any node on which any of the
                                        selected pods is running.
                                        Empty topologyKey is not allowed.
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  description: |-
                                    weight associated with matching the corresponding podAffinityTerm,
                                    in the range 1-100.
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: |-
                              If the anti-affinity requirements specified by this field are not met at
                              scheduling time, the pod will not be scheduled onto the node.
                              If the anti-affinity requirements specified by this field cease to be met
                              at some point during pod execution (e.g. due to a pod label update), the
                              system may or may not try to eventually evict the pod from its node.
                              When there are multiple elements, the lists of nodes corresponding to each
                              podAffinityTerm are intersected, i.e. all terms must be satisfied.
                            items:
                              description: |-
                                Defines a set of pods (namely those matching the labelSelector
                                relative to the given namespace(s)) that this pod should be
                                co-located (affinity) or not co-located (anti-affinity) with,
                                where co-located is defined as running on a node whose value of
                                the label with key <topologyKey> matches that of any node on which
                                a pod of the set of pods is running
                              properties:
                                labelSelector:
                                  description: |-
                                    A label query over a set of resources, in this case pods.
                                    If it's null, this PodAffinityTerm matches with no Pods.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label
                                        selector requirements. The requirements are
                                        ANDed.
                                      items:
                                        description: |-
                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                          relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that
                                              the selector applies to.
                                            type: string
                                          operator:
                                            description: |-
                                              operator represents a key's relationship to a set of values.
                                              Valid operators are In, NotIn, Exists and DoesNotExist.
                                            type: string
                                          values:
                                            description: |-
                                              values is an array of string values. If the operator is In or NotIn,
                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                              the values array must be empty. This array is replaced during a strategic
                                              merge patch.
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: |-
                                        matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                        map is equivalent to an element of matchExpressions, whose key field is "key", the
                                        operator is "In", and the values array contains only "value". The requirements are ANDed.
                                      type: object
                                  type: object
                                  x-kubernetes-map-type: atomic
                                matchLabelKeys:
                                  description: |-
                                    MatchLabelKeys is a set of pod label keys to select which pods will
                                    be taken into consideration. The keys are used to lookup values from the
                                    incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                    to select the group of existing pods which pods will be taken into consideration
                                    for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                    pod labels will be ignored. The default value is empty.
                                    The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                    Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                mismatchLabelKeys:
                                  description: |-
                                    MismatchLabelKeys is a set of pod label keys to select which pods will
                                    be taken into consideration. The keys are used to lookup values from the
                                    incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                    to select the group of existing pods which pods will be taken into consideration
                                    for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                    pod labels will be ignored. The default value is empty.
                                    The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                    Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                namespaceSelector:
                                  description: |-
                                    A label query over the set of namespaces that the term applies to.
                                    The term is applied to the union of the namespaces selected by this field
                                    and the ones listed in the namespaces field.
                                    null selector and null or empty namespaces list means "this pod's namespace".
                                    An empty selector ({}) matches all namespaces.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label
                                        selector requirements. The requirements are
                                        ANDed.
                                      items:
                                        description: |-
                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                          relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that
                                              the selector applies to.
                                            type: string
                                          operator:
                                            description: |-
                                              operator represents a key's relationship to a set of values.
                                              Valid operators are In, NotIn, Exists and DoesNotExist.
                                            type: string
                                          values:
                                            description: |-
                                              values is an array of string values. If the operator is In or NotIn,
                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                              the values array must be empty. This array is replaced during a strategic
                                              merge patch.
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: |-
                                        matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                        map is equivalent to an element of matchExpressions, whose key field is "key", the
                                        operator is "In", and the values array contains only "value". The requirements are ANDed.
                                      type: object
                                  type: object
                                  x-kubernetes-map-type: atomic
                                namespaces:
                                  description: |-
                                    namespaces specifies a static list of namespace names that the term applies to.
                                    The term is applied to the union of the namespaces listed in this field
                                    and the ones selected by namespaceSelector.
                                    null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                topologyKey:
                                  description: |-
                                    This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                    the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                    whose value of the label with key topologyKey matches that of any node on which any of the
                                    selected pods is running.
                                    Empty topologyKey is not allowed.
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                    type: object
                  env:
                    description: Env gives the allocator up to 64 more variables,
                      such as GOMEMLIMIT.
                    items:
                      description: An EnvVar is a variable of the allocator's container.
                      properties:
                        name:
                          description: Name has up to 253 letters, digits and underscores.
                            It cannot be KUBECONFIG, or begin with ORDINAL_, KUBERNETES_
                            or PG.
                          maxLength: 253
                          pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                          type: string
                        value:
                          description: Value is the variable's text, of up to 4,096
                            characters.
                          maxLength: 4096
                          type: string
                        valueFrom:
                          description: ValueFrom takes the value from the pod itself,
                            in place of value. It cannot read a Secret or a ConfigMap.
                          properties:
                            fieldRef:
                              description: FieldRef names a field of the pod, such
                                as metadata.name.
                              properties:
                                apiVersion:
                                  description: Version of the schema the FieldPath
                                    is written in terms of, defaults to "v1".
                                  type: string
                                fieldPath:
                                  description: Path of the field to select in the
                                    specified API version.
                                  type: string
                              required:
                              - fieldPath
                              type: object
                              x-kubernetes-map-type: atomic
                            resourceFieldRef:
                              description: ResourceFieldRef names a request or a limit
                                of the container.
                              properties:
                                divisor:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: Divisor is the unit of the value, such
                                    as 1m or 1Mi. The default is 1.
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                                  x-kubernetes-validations:
                                  - message: must be 1, 1m, 1k, 1M, 1G, 1Ki, 1Mi or
                                      1Gi
                                    rule: 'type(self) in [int] ? self == 1 : self
                                      in [''1'', ''1m'', ''1k'', ''1M'', ''1G'', ''1Ki'',
                                      ''1Mi'', ''1Gi'']'
                                resource:
                                  description: Resource is the request or limit, such
                                    as limits.memory.
                                  enum:
                                  - limits.cpu
                                  - limits.memory
                                  - limits.ephemeral-storage
                                  - requests.cpu
                                  - requests.memory
                                  - requests.ephemeral-storage
                                  type: string
                              required:
                              - resource
                              type: object
                          type: object
                      required:
                      - name
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  image:
                    description: |-
                      Image pins the pods to one image, such as registry.example/ordinal:1.2.0, and upgrades of the operator then leave them alone.
                      It must be from the operator's own repository, unless the operator allows others. At most 512 characters.
                    maxLength: 512
                    pattern: ^[a-zA-Z0-9][-a-zA-Z0-9._:/]*(@sha256:[0-9a-f]{64})?$
                    type: string
                  imagePullSecrets:
                    description: ImagePullSecrets name up to 16 Secrets of this namespace.
                      The pods use them as well as those that the operator's pod names.
                    items:
                      description: A LocalRef names an object in the same namespace.
                      properties:
                        name:
                          description: Name is that of the object, which must be in
                            the same namespace.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                  log:
                    description: Log sets the level and the format of the pods' log.
                      A change replaces the pods.
                    properties:
                      format:
                        description: |-
                          Format is JSON for one object a line, or Text for key=value pairs.
                          If it is unset, pods log JSON and "ordinal serve" logs Text.
                        enum:
                        - JSON
                        - Text
                        type: string
                      level:
                        description: Level is the least grave kind of line that is
                          logged. If it is unset, that is Info.
                        enum:
                        - Debug
                        - Info
                        - Warn
                        - Error
                        type: string
                    type: object
                  mesh:
                    description: |-
                      Mesh is Istio or Linkerd, if that mesh puts its proxy into the pods. It takes the metrics port out of the mesh,
                      so that the operator can read the pods' state under strict mutual TLS. It does not ask for the proxy.
                    enum:
                    - Istio
                    - Linkerd
                    type: string
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: NodeSelector keeps the pods to nodes that have all
                      these labels, as in a pod's spec.
                    type: object
                  podAnnotations:
                    additionalProperties:
                      type: string
                    description: PodAnnotations are added to the pods. A change replaces
                      them.
                    type: object
                  podLabels:
                    additionalProperties:
                      type: string
                    description: PodLabels are added to the pods. A change replaces
                      them. Ordinal's own labels cannot be replaced.
                    type: object
                  priorityClassName:
                    description: PriorityClassName names the PriorityClass of the
                      pods.
                    maxLength: 253
                    type: string
                  replicas:
                    default: 2
                    description: 'Replicas is the number of pods, from 1 to 100. "kubectl
                      scale" and autoscalers set it: leave it out of a manifest that
                      they should overrule.'
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  resources:
                    description: Resources replace the default requests of 50m of
                      CPU and 128Mi of memory.
                    properties:
                      limits:
                        description: Limits are the most that each pod may use.
                        properties:
                          cpu:
                            anyOf:
                            - type: integer
                            - type: string
                            description: CPU is in cores, such as 2, or in thousandths
                              of one, such as 250m.
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                            x-kubernetes-validations:
                            - message: must be a quantity, such as 250m
                              rule: type(self) == int || size(self) <= 20 && isQuantity(self)
                          ephemeral-storage:
                            anyOf:
                            - type: integer
                            - type: string
                            description: EphemeralStorage is room on the node's disk,
                              in bytes, such as 1Gi.
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                            x-kubernetes-validations:
                            - message: must be a quantity, such as 1Gi
                              rule: type(self) == int || size(self) <= 20 && isQuantity(self)
                          memory:
                            anyOf:
                            - type: integer
                            - type: string
                            description: Memory is in bytes, such as 128Mi.
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                            x-kubernetes-validations:
                            - message: must be a quantity, such as 128Mi
                              rule: type(self) == int || size(self) <= 20 && isQuantity(self)
                        type: object
                      requests:
                        description: Requests are what each pod is sure to get, and
                          what it is scheduled by.
                        properties:
                          cpu:
                            anyOf:
                            - type: integer
                            - type: string
                            description: CPU is in cores, such as 2, or in thousandths
                              of one, such as 250m.
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                            x-kubernetes-validations:
                            - message: must be a quantity, such as 250m
                              rule: type(self) == int || size(self) <= 20 && isQuantity(self)
                          ephemeral-storage:
                            anyOf:
                            - type: integer
                            - type: string
                            description: EphemeralStorage is room on the node's disk,
                              in bytes, such as 1Gi.
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                            x-kubernetes-validations:
                            - message: must be a quantity, such as 1Gi
                              rule: type(self) == int || size(self) <= 20 && isQuantity(self)
                          memory:
                            anyOf:
                            - type: integer
                            - type: string
                            description: Memory is in bytes, such as 128Mi.
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                            x-kubernetes-validations:
                            - message: must be a quantity, such as 128Mi
                              rule: type(self) == int || size(self) <= 20 && isQuantity(self)
                        type: object
                    type: object
                  service:
                    description: Service shapes the Service that callers use.
                    nullable: true
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations are added to what the operator makes.
                          There may be 64, of 16 KiB in all.
                        maxProperties: 64
                        nullable: true
                        type: object
                      externalTrafficPolicy:
                        description: |-
                          ExternalTrafficPolicy is Cluster or Local, for a NodePort or a LoadBalancer.
                          Local keeps a caller's address, so that the NetworkPolicy can judge it. The default is Cluster.
                        enum:
                        - Cluster
                        - Local
                        type: string
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels are added to what the operator makes.
                          There may be 64. Ordinal's own labels cannot be replaced.
                        maxProperties: 64
                        nullable: true
                        type: object
                      loadBalancerSourceRanges:
                        description: LoadBalancerSourceRanges are the address blocks
                          that a LoadBalancer lets in, such as 10.0.0.0/8. There may
                          be 64. The default is any address.
                        items:
                          maxLength: 43
                          type: string
                        maxItems: 64
                        type: array
                        x-kubernetes-list-type: atomic
                      type:
                        description: |-
                          Type is ClusterIP, NodePort or LoadBalancer. The default is ClusterIP.
                          With the other two, the metrics port moves to a Service of its own, <group>-metrics, which stays inside the cluster.
                        enum:
                        - ClusterIP
                        - NodePort
                        - LoadBalancer
                        type: string
                    type: object
                  serviceAccount:
                    description: ServiceAccount shapes the account that the pods run
                      as.
                    nullable: true
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations are added to the ServiceAccount.
                          There may be 64, of 16 KiB in all.
                        maxProperties: 64
                        nullable: true
                        type: object
                    type: object
                  tolerations:
                    description: Tolerations let the pods run on nodes that have these
                      taints, as in a pod's spec.
                    items:
                      description: |-
                        The pod this Toleration is attached to tolerates any taint that matches
                        the triple <key,value,effect> using the matching operator <operator>.
                      properties:
                        effect:
                          description: |-
                            Effect indicates the taint effect to match. Empty means match all taint effects.
                            When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: |-
                            Key is the taint key that the toleration applies to. Empty means match all taint keys.
                            If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                          type: string
                        operator:
                          description: |-
                            Operator represents a key's relationship to the value.
                            Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                            Exists is equivalent to wildcard for value, so that a pod can
                            tolerate all taints of a particular category.
                            Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                          type: string
                        tolerationSeconds:
                          description: |-
                            TolerationSeconds represents the period of time the toleration (which must be
                            of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                            it is not set, which means tolerate the taint forever (do not evict). Zero and
                            negative values will be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: |-
                            Value is the taint value the toleration matches to.
                            If the operator is Exists, the value should be empty, otherwise just a regular string.
                          type: string
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  topologySpreadConstraints:
                    description: |-
                      TopologySpreadConstraints replace the default, which prefers to spread the pods over nodes.
                      One with no labelSelector selects the allocator's pods.
                    items:
                      description: TopologySpreadConstraint specifies how to spread
                        matching pods among the given topology.
                      properties:
                        labelSelector:
                          description: |-
                            LabelSelector is used to find matching pods.
                            Pods that match this label selector are counted to determine the number of pods
                            in their corresponding topology domain.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                        matchLabelKeys:
                          description: |-
                            MatchLabelKeys is a set of pod label keys to select the pods over which
                            spreading will be calculated. The keys are used to lookup values from the
                            incoming pod labels, those key-value labels are ANDed with labelSelector
                            to select the group of existing pods over which spreading will be calculated
                            for the incoming pod. The same key is forbidden to exist in both MatchLabelKeys and LabelSelector.
                            MatchLabelKeys cannot be set when LabelSelector isn't set.
                            Keys that don't exist in the incoming pod labels will
                            be ignored. A null or empty list means only match against labelSelector.

                            This is a beta field and requires the MatchLabelKeysInPodTopologySpread feature gate to be enabled (enabled by default).
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        maxSkew:
                          description: |-
                            MaxSkew describes the degree to which pods may be unevenly distributed.
                            When `whenUnsatisfiable=DoNotSchedule`, it is the maximum permitted difference
                            between the number of matching pods in the target topology and the global minimum.
                            The global minimum is the minimum number of matching pods in an eligible domain
                            or zero if the number of eligible domains is less than MinDomains.
                            For example, in a 3-zone cluster, MaxSkew is set to 1, and pods with the same
                            labelSelector spread as 2/2/1:
                            In this case, the global minimum is 1.
                            | zone1 | zone2 | zone3 |
                            |  P P  |  P P  |   P   |
                            - if MaxSkew is 1, incoming pod can only be scheduled to zone3 to become 2/2/2;
                            scheduling it onto zone1(zone2) would make the ActualSkew(3-1) on zone1(zone2)
                            violate MaxSkew(1).
                            - if MaxSkew is 2, incoming pod can be scheduled onto any zone.
                            When `whenUnsatisfiable=ScheduleAnyway`, it is used to give higher precedence
                            to topologies that satisfy it.
                            It's a required field. Default value is 1 and 0 is not allowed.
                          format: int32
                          type: integer
                        minDomains:
                          description: |-
                            MinDomains indicates a minimum number of eligible domains.
                            When the number of eligible domains with matching topology keys is less than minDomains,
                            Pod Topology Spread treats "global minimum" as 0, and then the calculation of Skew is performed.
                            And when the number of eligible domains with matching topology keys equals or greater than minDomains,
                            this value has no effect on scheduling.
                            As a result, when the number of eligible domains is less than minDomains,
                            scheduler won't schedule more than maxSkew Pods to those domains.
                            If value is nil, the constraint behaves as if MinDomains is equal to 1.
                            Valid values are integers greater than 0.
                            When value is not nil, WhenUnsatisfiable must be DoNotSchedule.

                            For example, in a 3-zone cluster, MaxSkew is set to 2, MinDomains is set to 5 and pods with the same
                            labelSelector spread as 2/2/2:
                            | zone1 | zone2 | zone3 |
                            |  P P  |  P P  |  P P  |
                            The number of domains is less than 5(MinDomains), so "global minimum" is treated as 0.
                            In this situation, new pod with the same labelSelector cannot be scheduled,
                            because computed skew will be 3(3 - 0) if new Pod is scheduled to any of the three zones,
                            it will violate MaxSkew.
                          format: int32
                          type: integer
                        nodeAffinityPolicy:
                          description: |-
                            NodeAffinityPolicy indicates how we will treat Pod's nodeAffinity/nodeSelector
                            when calculating pod topology spread skew. Options are:
                            - Honor: only nodes matching nodeAffinity/nodeSelector are included in the calculations.
                            - Ignore: nodeAffinity/nodeSelector are ignored. All nodes are included in the calculations.

                            If this value is nil, the behavior is equivalent to the Honor policy.
                          type: string
                        nodeTaintsPolicy:
                          description: |-
                            NodeTaintsPolicy indicates how we will treat node taints when calculating
                            pod topology spread skew. Options are:
                            - Honor: nodes without taints, along with tainted nodes for which the incoming pod
                            has a toleration, are included.
                            - Ignore: node taints are ignored. All nodes are included.

                            If this value is nil, the behavior is equivalent to the Ignore policy.
                          type: string
                        topologyKey:
                          description: |-
                            TopologyKey is the key of node labels. Nodes that have a label with this key
                            and identical values are considered to be in the same topology.
                            We consider each <key, value> as a "bucket", and try to put balanced number
                            of pods into each bucket.
                            We define a domain as a particular instance of a topology.
                            Also, we define an eligible domain as a domain whose nodes meet the requirements of
                            nodeAffinityPolicy and nodeTaintsPolicy.
                            e.g. If TopologyKey is "kubernetes.io/hostname", each Node is a domain of that topology.
                            And, if TopologyKey is "topology.kubernetes.io/zone", each zone is a domain of that topology.
                            It's a required field.
                          type: string
                        whenUnsatisfiable:
                          description: |-
                            WhenUnsatisfiable indicates how to deal with a pod if it doesn't satisfy
                            the spread constraint.
                            - DoNotSchedule (default) tells the scheduler not to schedule it.
                            - ScheduleAnyway tells the scheduler to schedule the pod in any location,
                              but giving higher precedence to topologies that would help reduce the
                              skew.
                            A constraint is considered "Unsatisfiable" for an incoming pod
                            if and only if every possible node assignment for that pod would violate
                            "MaxSkew" on some topology.
                            For example, in a 3-zone cluster, MaxSkew is set to 1, and pods with the same
                            labelSelector spread as 3/1/1:
                            | zone1 | zone2 | zone3 |
                            | P P P |   P   |   P   |
                            If WhenUnsatisfiable is set to DoNotSchedule, incoming pod can only be scheduled
                            to zone2(zone3) to become 3/2/1(3/1/2) as ActualSkew(2-1) on zone2(zone3) satisfies
                            MaxSkew(1). In other words, the cluster can still be imbalanced, but scheduler
                            won't make it *more* imbalanced.
                            It's a required field.
                          type: string
                      required:
                      - maxSkew
                      - topologyKey
                      - whenUnsatisfiable
                      type: object
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              backends:
                description: Backends are the stores that partitions may use.
                items:
                  description: A Backend is a store that holds counters.
                  properties:
                    caSecretRef:
                      description: CASecretRef names a Secret whose ca.crt signs the
                        store's certificate.
                      properties:
                        name:
                          description: Name is that of the object, which must be in
                            the same namespace.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          type: string
                      required:
                      - name
                      type: object
                    columns:
                      description: Columns rename those of a Row, Leaf, TDDL or Tinyid
                        table.
                      properties:
                        modified:
                          description: Modified is set to the time of each change.
                          maxLength: 63
                          pattern: ^[A-Za-z0-9_$-]+$
                          type: string
                        name:
                          description: Name holds the key.
                          maxLength: 63
                          pattern: ^[A-Za-z0-9_$-]+$
                          type: string
                        value:
                          description: Value holds the counter.
                          maxLength: 63
                          pattern: ^[A-Za-z0-9_$-]+$
                          type: string
                      type: object
                    connection:
                      description: |-
                        Connection gives the host, port, user, password and database one by one, in place of a URL.
                        Each is written here or read from a key of the Secret. An empty one reads host, port, username, password and dbname.
                      properties:
                        caKey:
                          description: |-
                            CAKey is the key that holds the certificate of the authority that signs the store's.
                            It is a key of caSecretRef's Secret if there is one, and otherwise of the backend's. The default is ca.crt.
                          maxLength: 253
                          pattern: ^[-._a-zA-Z0-9]+$
                          type: string
                        database:
                          description: |-
                            Database is the name of a SQL database, or the number of a Redis one in quotes.
                            With Redis Sentinel it is the primary's name, as in mymaster or mymaster/0.
                          maxLength: 256
                          minLength: 1
                          type: string
                        databaseKey:
                          description: DatabaseKey is the key of the Secret that holds
                            the database. For MySQL and PostgreSQL, the default is
                            dbname.
                          maxLength: 253
                          pattern: ^[-._a-zA-Z0-9]+$
                          type: string
                        host:
                          description: Host is the server's name or IP address, with
                            or without a port. Commas separate several.
                          maxLength: 2048
                          minLength: 1
                          type: string
                        hostKey:
                          description: HostKey is the key of the Secret that holds
                            the host. The default is host.
                          maxLength: 253
                          pattern: ^[-._a-zA-Z0-9]+$
                          type: string
                        parameters:
                          additionalProperties:
                            type: string
                          description: 'Parameters are those that the store''s URL
                            would have, such as sslmode: verify-full. None may be
                            a password.'
                          maxProperties: 32
                          type: object
                        passwordKey:
                          description: |-
                            PasswordKey is the key of the Secret that holds the password, as it is typed and not percent-encoded.
                            The default is password, if the Secret has it.
                          maxLength: 253
                          pattern: ^[-._a-zA-Z0-9]+$
                          type: string
                        port:
                          description: Port is the server's port. The default is the
                            host's own, else the Secret's, else the store's usual
                            one.
                          format: int32
                          maximum: 65535
                          minimum: 1
                          type: integer
                        portKey:
                          description: PortKey is the key of the Secret that holds
                            the port. The default is port, if the Secret has it.
                          maxLength: 253
                          pattern: ^[-._a-zA-Z0-9]+$
                          type: string
                        scheme:
                          description: |-
                            Scheme is how the store's URL would begin. Only Redis has a choice: rediss turns on TLS,
                            and +sentinel or +cluster says how the primary is found. The default is redis.
                          enum:
                          - redis
                          - rediss
                          - redis+sentinel
                          - rediss+sentinel
                          - redis+cluster
                          - rediss+cluster
                          type: string
                        username:
                          description: Username is the user to log in as.
                          maxLength: 256
                          minLength: 1
                          type: string
                        usernameKey:
                          description: UsernameKey is the key of the Secret that holds
                            the user. The default is username, if the Secret has it.
                          maxLength: 253
                          pattern: ^[-._a-zA-Z0-9]+$
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: 'a part is either written here or read from a key:
                          of host and hostKey, and of each such pair, keep one'
                        rule: '!(has(self.host) && has(self.hostKey) || has(self.port)
                          && has(self.portKey) || has(self.username) && has(self.usernameKey)
                          || has(self.database) && has(self.databaseKey))'
                    name:
                      description: Name is what partitions, formats and the ledger
                        call the backend.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]*$
                      type: string
                    secretRef:
                      description: |-
                        SecretRef names a Secret with the store's url and, optionally, username, password, ca.crt, tls.crt and tls.key.
                        With connection, the Secret needs no url, and its keys may have any names.
                      properties:
                        name:
                          description: Name is that of the object, which must be in
                            the same namespace.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          type: string
                      required:
                      - name
                      type: object
                    skipAhead:
                      default: OnRestart
                      description: |-
                        SkipAhead says when numbers skip ahead because the store may have lost writes.
                        OnWipe can repeat numbers unless the store keeps every write that it acknowledges, through a crash and a failover.
                      enum:
                      - OnRestart
                      - OnWipe
                      type: string
                    strategy:
                      description: Strategy is for SQL stores. The default is Counter,
                        or TDDL when spec.tddl is set.
                      enum:
                      - Counter
                      - AutoIncrement
                      - Row
                      - Leaf
                      - TDDL
                      - Tinyid
                      type: string
                    table:
                      description: Table is a table or schema.table. The default depends
                        on the strategy.
                      maxLength: 129
                      pattern: ^[A-Za-z0-9_$%-]+([.][A-Za-z0-9_$%-]+)?$
                      type: string
                    type:
                      description: |-
                        Type is the kind of store. MySQL covers MariaDB, and Redis covers Valkey.
                        Builtin needs no server: it keeps counters in ConfigMaps or, under "ordinal serve", in SQLite.
                      enum:
                      - MySQL
                      - PostgreSQL
                      - Redis
                      - Memcached
                      - Builtin
                      type: string
                    urlKey:
                      default: url
                      description: URLKey is the key of the Secret that holds the
                        URL.
                      maxLength: 253
                      minLength: 1
                      type: string
                  required:
                  - name
                  - type
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .secretRef
                    message: 'is needed: name a Secret that holds the store''s url,
                      or give connection.host'
                    rule: self.type == 'Builtin' || has(self.secretRef) || has(self.connection)
                      && has(self.connection.host)
                  - fieldPath: .connection
                    message: 'takes the place of a URL, and a Builtin backend has
                      none: remove it, or remove urlKey'
                    rule: '!has(self.connection) || self.type != ''Builtin'' && self.urlKey
                      == ''url'''
                  - fieldPath: .connection.scheme
                    message: 'is for Redis: remove it, and ask a SQL server for TLS
                      with the parameter sslmode'
                    rule: '!has(self.connection) || !has(self.connection.scheme) ||
                      self.type == ''Redis'''
                  - message: 'a Builtin backend connects to nothing: remove secretRef
                      and caSecretRef, or choose another type'
                    rule: self.type != 'Builtin' || !has(self.secretRef) && !has(self.caSecretRef)
                  - message: 'strategy, table and columns are for MySQL and PostgreSQL:
                      remove them'
                    rule: self.type in ['MySQL', 'PostgreSQL'] || !has(self.strategy)
                      && !has(self.table) && !has(self.columns)
                  - fieldPath: .strategy
                    message: 'AutoIncrement is for MySQL only, since a PostgreSQL
                      sequence can repeat after a crash: use Counter'
                    rule: '!has(self.strategy) || self.strategy != ''AutoIncrement''
                      || self.type == ''MySQL'''
                  - fieldPath: .table
                    message: 'is needed: the Row strategy has no default table'
                    rule: '!has(self.strategy) || self.strategy != ''Row'' || has(self.table)'
                  - fieldPath: .table
                    message: must hold one %s for the key and one %d for the partition
                      if the strategy is AutoIncrement, as in %s_code_%d, and no %
                      otherwise
                    rule: '!has(self.table) || (has(self.strategy) && self.strategy
                      == ''AutoIncrement'' ? self.table.matches(''^[^%.]*(%s[^%.]*%d|%d[^%.]*%s)[^%.]*$'')
                      : !self.table.contains(''%''))'
                maxItems: 64
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              failover:
                default: {}
                description: Failover says when a partition is taken out of turn,
                  and when it is tried again.
                properties:
                  rescueAfter:
                    default: 30s
                    description: RescueAfter is how long an evicted partition rests
                      before it is probed.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration from 1ms to 720h in the units ms,
                        s, m and h, such as 30s; for a day write 24h
                      rule: self.matches('^([0-9]{1,5}([.][0-9]{1,3})?(ms|s|m|h)){1,4}$')
                        && duration(self) >= duration('1ms') && duration(self) <=
                        duration('720h')
                  slowCount:
                    default: 3
                    description: SlowCount slow answers within slowWindow evict a
                      partition.
                    format: int32
                    maximum: 1000
                    minimum: 1
                    type: integer
                  slowThreshold:
                    default: 200ms
                    description: SlowThreshold is the time above which an answer counts
                      as slow.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration from 1ms to 720h in the units ms,
                        s, m and h, such as 30s; for a day write 24h
                      rule: self.matches('^([0-9]{1,5}([.][0-9]{1,3})?(ms|s|m|h)){1,4}$')
                        && duration(self) >= duration('1ms') && duration(self) <=
                        duration('720h')
                  slowWindow:
                    default: 60s
                    description: SlowWindow is the time within which slowCount slow
                      answers evict a partition, such as 60s.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration from 1ms to 720h in the units ms,
                        s, m and h, such as 30s; for a day write 24h
                      rule: self.matches('^([0-9]{1,5}([.][0-9]{1,3})?(ms|s|m|h)){1,4}$')
                        && duration(self) >= duration('1ms') && duration(self) <=
                        duration('720h')
                  timeout:
                    default: 1s
                    description: Timeout limits one call to a backend.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration from 1ms to 720h in the units ms,
                        s, m and h, such as 30s; for a day write 24h
                      rule: self.matches('^([0-9]{1,5}([.][0-9]{1,3})?(ms|s|m|h)){1,4}$')
                        && duration(self) >= duration('1ms') && duration(self) <=
                        duration('720h')
                type: object
              fence:
                default: {}
                description: Fence tunes the guard against stores and ledgers that
                  lose writes.
                properties:
                  headroom:
                    default: 15m
                    description: Headroom is how long numbers flow without the ledger.
                      A store's restart skips up to twice as much.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration from 1ms to 720h in the units ms,
                        s, m and h, such as 30s; for a day write 24h
                      rule: self.matches('^([0-9]{1,5}([.][0-9]{1,3})?(ms|s|m|h)){1,4}$')
                        && duration(self) >= duration('1ms') && duration(self) <=
                        duration('720h')
                  minHeadroom:
                    description: |-
                      MinHeadroom is how many numbers of each key flow without the ledger, however quiet the key has been.
                      A store's restart skips up to twice as many. It is cut to 0.5% of a key's range. It is never less than 100 ticks, which is the default.
                    pattern: ^(0|[1-9][0-9]{0,18})$
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: must be from 0 to 9223372036854775807, and in quotes
                        if it is above 9007199254740991
                      rule: 'type(self) in [int] ? self >= 0 && self <= 9007199254740991
                        : size(self) < 19 || self <= ''9223372036854775807'''
                  recover:
                    description: |-
                      Recover answers a loss that holds the group's partitions. "ordinal recover" prints one.
                      It acts once, and may be left in place.
                    properties:
                      keys:
                        description: Keys gives some keys another skip.
                        items:
                          description: A KeySkip is the skip of one key.
                          properties:
                            name:
                              description: Name may be that of a key that no resource
                                declares.
                              maxLength: 128
                              minLength: 1
                              type: string
                            skip:
                              description: Skip replaces the answer's skip for this
                                key. Write it in quotes if it is above 2^53−1.
                              pattern: ^(0|[1-9][0-9]{0,18})$
                              x-kubernetes-int-or-string: true
                              x-kubernetes-validations:
                              - message: must be from 0 to 9223372036854775807, and
                                  in quotes if it is above 9007199254740991
                                rule: 'type(self) in [int] ? self >= 0 && self <=
                                  9007199254740991 : size(self) < 19 || self <= ''9223372036854775807'''
                          required:
                          - name
                          - skip
                          type: object
                        maxItems: 1000
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      loss:
                        description: Loss names the loss. It is in the group's status,
                          and in the error that callers get.
                        maxLength: 64
                        minLength: 1
                        type: string
                      newSlots:
                        description: NewSlots are the indexes of partitions that have
                          never been used, and so skip nothing.
                        items:
                          format: int32
                          maximum: 255
                          minimum: 0
                          type: integer
                        maxItems: 64
                        type: array
                        x-kubernetes-list-type: set
                      skip:
                        description: |-
                          Skip is how far any counter may have gone since the store's copy of the ledger was made, in numbers, gaps included.
                          0 says that the store has lost nothing.
                        pattern: ^(0|[1-9][0-9]{0,18})$
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: must be from 0 to 9223372036854775807, and in quotes
                            if it is above 9007199254740991
                          rule: 'type(self) in [int] ? self >= 0 && self <= 9007199254740991
                            : size(self) < 19 || self <= ''9223372036854775807'''
                    required:
                    - loss
                    - skip
                    type: object
                  startEmptyUntil:
                    description: |-
                      StartEmptyUntil says that the group is not new after this time, such as 2027-01-15T00:00:00Z.
                      If it then finds its ledger and its stores empty, it waits for recover instead of counting from the start.
                    format: date-time
                    pattern: ^[2-9][0-9-]{9}T[0-9:]{6}[0-5][0-9]([.][0-9]{1,9})?(Z|[+-](0[0-9]|1[0-4]):[0-5][0-9])$
                    type: string
                type: object
              identity:
                description: |-
                  Identity names the counters in the backends. The default is namespace/name.
                  Set it to an old group's identity to rename or move that group.
                maxLength: 128
                pattern: ^[A-Za-z0-9][A-Za-z0-9_./:-]*$
                type: string
              inheritedMetadata:
                description: |-
                  InheritedMetadata is put on every object that the operator makes for the group, with its pods and ledgers.
                  A change replaces the pods. Keys by which a GitOps tool would prune an object are left out.
                nullable: true
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations are added to what the operator makes.
                      There may be 64, of 16 KiB in all.
                    maxProperties: 64
                    nullable: true
                    type: object
                  labels:
                    additionalProperties:
                      type: string
                    description: Labels are added to what the operator makes. There
                      may be 64. Ordinal's own labels cannot be replaced.
                    maxProperties: 64
                    nullable: true
                    type: object
                type: object
              keys:
                description: Keys are the group's sequences.
                items:
                  description: A Key is one sequence.
                  properties:
                    max:
                      description: Max is the highest number that may be issued. The
                        default is 2^63−1.
                      pattern: ^(0|[1-9][0-9]{0,18})$
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: must be from 0 to 9223372036854775807, and in quotes
                          if it is above 9007199254740991
                        rule: 'type(self) in [int] ? self >= 0 && self <= 9007199254740991
                          : size(self) < 19 || self <= ''9223372036854775807'''
                    minHeadroom:
                      description: MinHeadroom replaces fence.minHeadroom for this
                        key.
                      pattern: ^(0|[1-9][0-9]{0,18})$
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: must be from 0 to 9223372036854775807, and in quotes
                          if it is above 9007199254740991
                        rule: 'type(self) in [int] ? self >= 0 && self <= 9007199254740991
                          : size(self) < 19 || self <= ''9223372036854775807'''
                    name:
                      description: Name is what callers ask for, as in /v1/sequences/order/next.
                        Letter case matters.
                      maxLength: 128
                      pattern: ^[A-Za-z0-9][A-Za-z0-9_.:-]*$
                      type: string
                    start:
                      description: Start is the lowest number that may be issued.
                        The default is 1.
                      pattern: ^(0|[1-9][0-9]{0,18})$
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: must be from 0 to 9223372036854775807, and in quotes
                          if it is above 9007199254740991
                        rule: 'type(self) in [int] ? self >= 0 && self <= 9007199254740991
                          : size(self) < 19 || self <= ''9223372036854775807'''
                    timeOrdered:
                      description: TimeOrdered makes the key give IDs that sort by
                        time. Such a key has no start, max or minHeadroom.
                      properties:
                        epoch:
                          description: Epoch is the moment from which time is counted,
                            such as "2025-01-01T00:00:00Z". It may have milliseconds.
                          maxLength: 40
                          minLength: 1
                          type: string
                        layout:
                          description: Layout is Leaf, which has 41 bits of milliseconds,
                            10 of worker and 12 of sequence, or JavaScript, whose
                            IDs stay below 2^53.
                          enum:
                          - Leaf
                          - JavaScript
                          type: string
                        sequenceBits:
                          description: SequenceBits is how many bits count the IDs
                            that one worker gives in one unit of time.
                          format: int32
                          maximum: 24
                          minimum: 1
                          type: integer
                        timeBits:
                          description: TimeBits is how many bits of an ID count units
                            of time since the epoch. With workerBits and sequenceBits,
                            it adds up to 63 at most.
                          format: int32
                          maximum: 48
                          minimum: 24
                          type: integer
                        unit:
                          description: Unit is one step of the time.
                          enum:
                          - 1ms
                          - 10ms
                          - 100ms
                          - 1s
                          type: string
                        workerBits:
                          description: WorkerBits is how many bits of an ID name the
                            worker. Each process takes a new worker for each hour.
                          format: int32
                          maximum: 24
                          minimum: 2
                          type: integer
                        workers:
                          description: Workers says which workers a time-ordered key
                            uses. Each process takes a new one for each hour.
                          properties:
                            max:
                              description: Max is the highest. The default is the
                                highest that the layout holds.
                              format: int32
                              minimum: 0
                              type: integer
                            slots:
                              description: |-
                                Slots shares the workers among the partitions whose index is below it, so that spare slots of the group take none.
                                The default is all the group's slots. It is part of the layout, and so cannot change.
                              format: int32
                              maximum: 256
                              minimum: 1
                              type: integer
                            start:
                              description: Start is the lowest. Set it above the workers
                                of another system that makes the same IDs. The default
                                is 0.
                              format: int32
                              minimum: 0
                              type: integer
                          type: object
                      type: object
                      x-kubernetes-validations:
                      - message: give either layout, or all of epoch, unit, timeBits,
                          workerBits and sequenceBits
                        rule: 'has(self.layout) ? !has(self.epoch) && !has(self.unit)
                          && !has(self.timeBits) && !has(self.workerBits) && !has(self.sequenceBits)
                          : has(self.epoch) && has(self.unit) && has(self.timeBits)
                          && has(self.workerBits) && has(self.sequenceBits)'
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: 'max is below start, which leaves no number: raise max
                      or lower start'
                    rule: '!has(self.max) || int(self.max) >= (has(self.start) ? int(self.start)
                      : 1)'
                maxItems: 1000
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              ledger:
                description: Ledger keeps the group's ledgers in a SQL backend. The
                  default is ConfigMaps, or the data directory of "ordinal serve".
                properties:
                  backend:
                    description: 'Backend is the name of one of spec.backends: MySQL
                      or PostgreSQL, on another server than every partition and code
                      store.'
                    maxLength: 63
                    type: string
                  trustRestarts:
                    default: false
                    description: |-
                      TrustRestarts takes the word of that server that it has lost nothing in a restart or a failover.
                      Without it, a partition whose store restarts along with that server is held.
                    type: boolean
                required:
                - backend
                type: object
              memoryBits:
                default: 0
                description: MemoryBits makes each tick stand for 2^memoryBits numbers,
                  which are counted in memory.
                format: int32
                maximum: 20
                minimum: 0
                type: integer
                x-kubernetes-validations:
                - message: 'cannot change: another layout would issue the same numbers
                    again. Create a new group whose keys start above every number
                    issued'
                  rule: self == oldSelf
              networkPolicy:
                description: NetworkPolicy lets more callers in, restricts the metrics
                  port, or turns the group's NetworkPolicy off.
                nullable: true
                properties:
                  enabled:
                    description: |-
                      Enabled set to false removes the policy, for a platform that writes its own. Under Network access, Ordinal then keeps nobody out.
                      The default is true.
                    type: boolean
                  from:
                    description: 'From lists who may call besides the group''s namespace
                      and those of access.allow: up to 64 selectors or address blocks,
                      as in a NetworkPolicy.'
                    items:
                      description: |-
                        NetworkPolicyPeer describes a peer to allow traffic to/from. Only certain combinations of
                        fields are allowed
                      properties:
                        ipBlock:
                          description: |-
                            ipBlock defines policy on a particular IPBlock. If this field is set then
                            neither of the other fields can be.
                          properties:
                            cidr:
                              description: |-
                                cidr is a string representing the IPBlock
                                Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                              type: string
                            except:
                              description: |-
                                except is a slice of CIDRs that should not be included within an IPBlock
                                Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                                Except values will be rejected if they are outside the cidr range
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - cidr
                          type: object
                        namespaceSelector:
                          description: |-
                            namespaceSelector selects namespaces using cluster-scoped labels. This field follows
                            standard label selector semantics; if present but empty, it selects all namespaces.

                            If podSelector is also set, then the NetworkPolicyPeer as a whole selects
                            the pods matching podSelector in the namespaces selected by namespaceSelector.
                            Otherwise it selects all pods in the namespaces selected by namespaceSelector.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                        podSelector:
                          description: |-
                            podSelector is a label selector which selects pods. This field follows standard label
                            selector semantics; if present but empty, it selects all pods.

                            If namespaceSelector is also set, then the NetworkPolicyPeer as a whole selects
                            the pods matching podSelector in the Namespaces selected by NamespaceSelector.
                            Otherwise it selects the pods matching podSelector in the policy's own namespace.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  metrics:
                    description: Metrics closes the metrics port to all but the operator
                      and the peers that it lists. By default that port is open to
                      all.
                    properties:
                      from:
                        description: 'From lists who may reach the port besides the
                          operator, such as Prometheus: up to 64 selectors or address
                          blocks. Write [] for nobody else.'
                        items:
                          description: |-
                            NetworkPolicyPeer describes a peer to allow traffic to/from. Only certain combinations of
                            fields are allowed
                          properties:
                            ipBlock:
                              description: |-
                                ipBlock defines policy on a particular IPBlock. If this field is set then
                                neither of the other fields can be.
                              properties:
                                cidr:
                                  description: |-
                                    cidr is a string representing the IPBlock
                                    Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                                  type: string
                                except:
                                  description: |-
                                    except is a slice of CIDRs that should not be included within an IPBlock
                                    Valid examples are "192.168.1.0/24" or "2001:db8::/64"
                                    Except values will be rejected if they are outside the cidr range
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                              required:
                              - cidr
                              type: object
                            namespaceSelector:
                              description: |-
                                namespaceSelector selects namespaces using cluster-scoped labels. This field follows
                                standard label selector semantics; if present but empty, it selects all namespaces.

                                If podSelector is also set, then the NetworkPolicyPeer as a whole selects
                                the pods matching podSelector in the namespaces selected by namespaceSelector.
                                Otherwise it selects all pods in the namespaces selected by namespaceSelector.
                              properties:
                                matchExpressions:
                                  description: matchExpressions is a list of label
                                    selector requirements. The requirements are ANDed.
                                  items:
                                    description: |-
                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                      relates the key and values.
                                    properties:
                                      key:
                                        description: key is the label key that the
                                          selector applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          operator represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists and DoesNotExist.
                                        type: string
                                      values:
                                        description: |-
                                          values is an array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. This array is replaced during a strategic
                                          merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: |-
                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            podSelector:
                              description: |-
                                podSelector is a label selector which selects pods. This field follows standard label
                                selector semantics; if present but empty, it selects all pods.

                                If namespaceSelector is also set, then the NetworkPolicyPeer as a whole selects
                                the pods matching podSelector in the Namespaces selected by NamespaceSelector.
                                Otherwise it selects the pods matching podSelector in the policy's own namespace.
                              properties:
                                matchExpressions:
                                  description: matchExpressions is a list of label
                                    selector requirements. The requirements are ANDed.
                                  items:
                                    description: |-
                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                      relates the key and values.
                                    properties:
                                      key:
                                        description: key is the label key that the
                                          selector applies to.
                                        type: string
                                      operator:
                                        description: |-
                                          operator represents a key's relationship to a set of values.
                                          Valid operators are In, NotIn, Exists and DoesNotExist.
                                        type: string
                                      values:
                                        description: |-
                                          values is an array of string values. If the operator is In or NotIn,
                                          the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                          the values array must be empty. This array is replaced during a strategic
                                          merge patch.
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: |-
                                    matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                          type: object
                        maxItems: 64
                        type: array
                        x-kubernetes-list-type: atomic
                    required:
                    - from
                    type: object
                type: object
              ordering:
                default: Approximate
                description: |-
                  Ordering is Approximate to let each replica issue from its own queue, or Strict to give each call a higher number
                  than every call that ended before it began, at the cost of a round trip to the store.
                enum:
                - Approximate
                - Strict
                type: string
              partitions:
                description: Partitions put slots on backends. With one backend besides
                  the ledger's, the default is that backend as partition 0.
                items:
                  description: A Partition is one slot of the layout. Partitions never
                    share a number.
                  properties:
                    backend:
                      description: Backend is the name of one of spec.backends.
                      maxLength: 63
                      type: string
                    drained:
                      default: false
                      description: Drained takes the partition out of turn, for maintenance.
                      type: boolean
                    index:
                      description: Index is the partition's slot, from 0 to one less
                        than the group's number of slots. Each slot has numbers of
                        its own.
                      format: int32
                      maximum: 255
                      minimum: 0
                      type: integer
                    routes:
                      description: Routes are the values of a caller's route that
                        try this partition first.
                      items:
                        maxLength: 64
                        minLength: 1
                        type: string
                      maxItems: 1000
                      type: array
                      x-kubernetes-list-type: set
                  required:
                  - backend
                  - index
                  type: object
                maxItems: 64
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - index
                x-kubernetes-list-type: map
              queue:
                default: {}
                description: Queue tunes the numbers that each replica keeps in memory.
                properties:
                  maxBlock:
                    default: 1000000
                    description: MaxBlock is the most ticks reserved in one round
                      trip.
                    format: int32
                    maximum: 1000000000
                    minimum: 1
                    type: integer
                  prefetch:
                    default: true
                    description: Prefetch fetches a busy key's next block before the
                      current one ends.
                    type: boolean
                  reserve:
                    default: 10s
                    description: Reserve is how much demand is kept in hand.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration from 1ms to 720h in the units ms,
                        s, m and h, such as 30s; for a day write 24h
                      rule: self.matches('^([0-9]{1,5}([.][0-9]{1,3})?(ms|s|m|h)){1,4}$')
                        && duration(self) >= duration('1ms') && duration(self) <=
                        duration('720h')
                type: object
              retiredKeys:
                description: |-
                  RetiredKeys are undeclared keys that are refused, and do not count toward the group's limit of keys.
                  One that is taken off the list goes on counting where it stopped.
                items:
                  maxLength: 128
                  minLength: 1
                  type: string
                maxItems: 2000
                type: array
                x-kubernetes-list-type: set
              shiftBits:
                default: 0
                description: ShiftBits gives the group 2^shiftBits partition slots.
                format: int32
                maximum: 8
                minimum: 0
                type: integer
                x-kubernetes-validations:
                - message: 'cannot change: another layout would issue the same numbers
                    again. Create a new group whose keys start above every number
                    issued'
                  rule: self == oldSelf
              suspend:
                default: false
                description: Suspend stops reconciling. The allocator goes on serving.
                type: boolean
              tddl:
                description: TDDL replaces the layout of shiftBits and memoryBits
                  with TDDL's.
                properties:
                  adjust:
                    default: false
                    description: Adjust inserts a missing row and moves a misaligned
                      one forward. Without it both are errors.
                    type: boolean
                  dscount:
                    default: 2
                    description: DSCount is the number of partition slots. As in TDDL,
                      it is 2 by default even with one database.
                    format: int32
                    maximum: 256
                    minimum: 1
                    type: integer
                    x-kubernetes-validations:
                    - message: 'cannot change: another layout would issue the same
                        numbers again. Create a new group whose keys start above every
                        number issued'
                      rule: self == oldSelf
                  innerStep:
                    default: 1000
                    description: InnerStep is how many numbers a tick stands for.
                    format: int32
                    maximum: 1000000
                    minimum: 1
                    type: integer
                    x-kubernetes-validations:
                    - message: 'cannot change: another layout would issue the same
                        numbers again. Create a new group whose keys start above every
                        number issued'
                      rule: self == oldSelf
                type: object
              tls:
                description: TLS turns on TLS for HTTP, the Redis protocol and gRPC.
                properties:
                  secretRef:
                    description: SecretRef names a Secret of type kubernetes.io/tls.
                      A renewed one is picked up with no restart.
                    properties:
                      name:
                        description: Name is that of the object, which must be in
                          the same namespace.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                required:
                - secretRef
                type: object
              undeclaredKeyPattern:
                description: |-
                  UndeclaredKeyPattern is a regular expression that the whole name of an undeclared key must match, such as tenant-[0-9]+.
                  Keys that were created earlier and do not match it are retired.
                maxLength: 256
                type: string
              undeclaredKeys:
                default: Reject
                description: |-
                  UndeclaredKeys says what a caller gets for a key that is not declared. Reject refuses it, and Create makes it.
                  Existing serves only the keys of a shared table, and those that the group has served before.
                enum:
                - Reject
                - Existing
                - Create
                type: string
            required:
            - backends
            type: object
            x-kubernetes-validations:
            - fieldPath: .identity
              message: 'cannot be added, changed or removed: the group would count
                from the start again. To rename a group, create a new one with this
                one''s identity'
              rule: has(self.identity) == has(oldSelf.identity) && (!has(self.identity)
                || self.identity == oldSelf.identity)
            - fieldPath: .partitions
              message: 'is needed when there are several backends: give each partition
                an index and a backend'
              rule: 'has(self.partitions) || size(self.backends) <= (has(self.ledger)
                ? 2 : 1)'
            - fieldPath: .ledger
              message: backend must be the name of one of spec.backends that is MySQL
                or PostgreSQL, with the strategy Counter
              rule: '!has(self.ledger) || self.backends.exists(b, b.name == self.ledger.backend
                && b.type in [''MySQL'', ''PostgreSQL''] && (!has(b.strategy) || b.strategy
                == ''Counter''))'
            - fieldPath: .ledger
              message: 'backend must not hold a partition too, or both could be lost
                at once: add a backend on another server'
              rule: '!has(self.ledger) || (has(self.partitions) ? self.partitions.all(p,
                p.backend != self.ledger.backend) : size(self.backends) > 1)'
            - fieldPath: .partitions
              message: each partition's backend must be the name of one of spec.backends
              rule: '!has(self.partitions) || self.partitions.all(p, self.backends.exists(b,
                b.name == p.backend))'
            - fieldPath: .partitions
              message: 'each index must be below 2^shiftBits: lower the index or,
                in a new group, raise shiftBits'
              rule: '!has(self.partitions) || has(self.tddl) || self.shiftBits < 0
                || self.shiftBits > 8 || self.partitions.all(p, p.index < [1, 2, 4,
                8, 16, 32, 64, 128, 256][self.shiftBits])'
            - fieldPath: .partitions
              message: 'each index must be below tddl.dscount: lower the index or,
                in a new group, raise dscount'
              rule: '!has(self.partitions) || !has(self.tddl) || self.partitions.all(p,
                p.index < self.tddl.dscount)'
            - fieldPath: .tddl
              message: 'cannot be added or removed: another layout would issue the
                same numbers again. Create a new group whose keys start above every
                number issued'
              rule: has(self.tddl) == has(oldSelf.tddl)
            - fieldPath: .tddl
              message: 'is a layout of its own: remove shiftBits and memoryBits'
              rule: '!has(self.tddl) || self.shiftBits == 0 && self.memoryBits ==
                0'
            - fieldPath: .tddl
              message: 'is needed by the TDDL strategy: give the innerStep and dscount
                that the other program uses'
              rule: has(self.tddl) || self.backends.all(b, !has(b.strategy) || b.strategy
                != 'TDDL')
            - fieldPath: .backends
              message: 'Leaf issues its table''s values as they are: remove shiftBits,
                memoryBits and tddl, or choose another strategy'
              rule: '!has(self.tddl) && self.shiftBits == 0 && self.memoryBits ==
                0 || self.backends.all(b, !has(b.strategy) || b.strategy != ''Leaf'')'
            - fieldPath: .backends
              message: 'columns are for the Row, TDDL, Leaf and Tinyid strategies:
                remove them, or set the strategy'
              rule: 'self.backends.all(b, !has(b.columns) || (has(b.strategy) ? b.strategy
                in [''Row'', ''TDDL'', ''Leaf'', ''Tinyid''] : has(self.tddl)))'
            - fieldPath: .ordering
              message: 'Strict needs one counter that gives one number at a time:
                use one partition and no memoryBits, or Approximate'
              rule: self.ordering != 'Strict' || (!has(self.partitions) || size(self.partitions)
                == 1) && self.memoryBits == 0 && (!has(self.tddl) || self.tddl.innerStep
                == 1)
            - fieldPath: .ordering
              message: 'Strict calls the store for every request: use MySQL, PostgreSQL
                or Redis, or Approximate'
              rule: self.ordering != 'Strict' || self.backends.all(b, b.type in ['MySQL',
                'PostgreSQL', 'Redis'])
          status:
            default: {}
            description: Status is what the operator has seen of the group. Nothing
              in it changes while the group is settled.
            properties:
              conditions:
                description: |-
                  Conditions say whether the group is Ready, is Reconciling, or is Stalled until a person acts. Degraded says that a partition is not healthy,
                  and Protected that the loss of the cluster would be noticed. The message of each says what to do.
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
              endpoint:
                description: Endpoint is the allocator's URL inside the cluster.
                type: string
              image:
                description: Image is the image of those pods, listed in the same
                  way.
                type: string
              keys:
                description: Keys are those that have used 1% of their range or more.
                items:
                  description: KeyStatus is one key's use. It is coarse, so that it
                    seldom changes.
                  properties:
                    name:
                      description: Name is the key's.
                      type: string
                    percentUsed:
                      description: PercentUsed is how much of the key's range is gone,
                        gaps included, from 1 to 100.
                      format: int32
                      type: integer
                  required:
                  - name
                  - percentUsed
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              loss:
                description: Loss is what fence.recover must quote. It is set while
                  a partition is held for a loss.
                type: string
              observedGeneration:
                default: -1
                description: ObservedGeneration is the generation that the conditions
                  describe, or -1 at first.
                format: int64
                type: integer
              partitions:
                description: Partitions give the health of each partition, as the
                  worst that any pod has seen.
                items:
                  description: 'PartitionStatus is one partition''s health: the worst
                    that any allocator pod or the operator sees.'
                  properties:
                    backend:
                      description: Backend is the name of the one that the partition
                        uses now. During a move, that is still the former one.
                      type: string
                    fenced:
                      description: Fenced is the last value of the partition's fence
                        annotation that every ready pod has acted on.
                      type: string
                    index:
                      description: Index is the partition's slot.
                      format: int32
                      type: integer
                    lastTransitionTime:
                      description: LastTransitionTime is when the state last changed.
                      format: date-time
                      type: string
                    message:
                      description: Message is the cause of any state but Healthy.
                      type: string
                    state:
                      description: |-
                        State is Healthy, or says why the partition does not serve as usual: its store is Unavailable or Slow, a key is Exhausted there,
                        it is Drained, or it is Held until a loss is answered or another cluster lets go of it.
                      enum:
                      - Healthy
                      - Unavailable
                      - Slow
                      - Exhausted
                      - Drained
                      - Held
                      type: string
                  required:
                  - backend
                  - index
                  - lastTransitionTime
                  - state
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - index
                x-kubernetes-list-type: map
              replicas:
                description: Replicas is the number of allocator pods that have started
                  and are not stopping.
                format: int32
                type: integer
              selector:
                description: Selector is the label selector of the allocator's pods,
                  by which an autoscaler finds them.
                type: string
              version:
                description: Version is the release that the ready allocator pods
                  run. During a rollout it lists each, with commas between.
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: 'metadata.name becomes part of a Service''s name: use at most 53
            lower-case letters, digits and hyphens, starting with a letter'
          rule: size(self.metadata.name) <= 53 && self.metadata.name.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')
    served: true
    storage: true
    subresources:
      scale:
        labelSelectorPath: .status.selector
        specReplicasPath: .spec.allocator.replicas
        statusReplicasPath: .status.replicas
      status: {}
