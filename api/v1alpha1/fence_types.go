package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Fence tunes the guard against stores and ledgers that lose writes.
type Fence struct {
	// Headroom is how long numbers flow without the ledger. A store's restart skips up to twice as much.
	// +kubebuilder:default="15m"
	// +optional
	Headroom Duration `json:"headroom,omitempty"`

	// MinHeadroom is how many numbers of each key flow without the ledger, however quiet the key has been.
	// A store's restart skips up to twice as many. It is cut to 0.5% of a key's range. It is never less than 100 ticks, which is the default.
	// +optional
	MinHeadroom *Number `json:"minHeadroom,omitempty"`

	// StartEmptyUntil says that the group is not new after this time, such as 2027-01-15T00:00:00Z.
	// If it then finds its ledger and its stores empty, it waits for recover instead of counting from the start.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^[2-9][0-9-]{9}T[0-9:]{6}[0-5][0-9]([.][0-9]{1,9})?(Z|[+-](0[0-9]|1[0-4]):[0-5][0-9])$`
	// +optional
	StartEmptyUntil *metav1.Time `json:"startEmptyUntil,omitempty"`

	// Recover answers a loss that holds the group's partitions. "ordinal recover" prints one.
	// It acts once, and may be left in place.
	// +optional
	Recover *Recover `json:"recover,omitempty"`
}

// Recover is a person's answer to one loss.
type Recover struct {
	// Loss names the loss. It is in the group's status, and in the error that callers get.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=64
	Loss string `json:"loss"`

	// Skip is how far any counter may have gone since the store's copy of the ledger was made, in numbers, gaps included.
	// 0 says that the store has lost nothing.
	Skip Number `json:"skip"`

	// Keys gives some keys another skip.
	// +kubebuilder:validation:MaxItems=1000
	// +listType=map
	// +listMapKey=name
	// +optional
	Keys []KeySkip `json:"keys,omitempty"`

	// NewSlots are the indexes of partitions that have never been used, and so skip nothing.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:Minimum=0
	// +kubebuilder:validation:items:Maximum=255
	// +listType=set
	// +optional
	NewSlots []int32 `json:"newSlots,omitempty"`
}

// A KeySkip is the skip of one key.
type KeySkip struct {
	// Name may be that of a key that no resource declares.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	Name string `json:"name"`
	// Skip replaces the answer's skip for this key. Write it in quotes if it is above 2^53−1.
	Skip Number `json:"skip"`
}
