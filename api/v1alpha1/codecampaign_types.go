package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A CodeCampaign is a batch of redemption codes, and the time in which they may be redeemed.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=camp,categories=ordinal
// +kubebuilder:printcolumn:name="Format",type=string,JSONPath=`.spec.formatRef.name`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Count",type=integer,JSONPath=`.spec.count`
// +kubebuilder:printcolumn:name="Redeemed",type=integer,JSONPath=`.status.redeemed`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || !has(oldSelf.status.uses) || self.spec.uses >= oldSelf.status.uses || self.spec.uses >= oldSelf.spec.uses",fieldPath=".spec.uses",message="cannot be lowered below status.uses: codes may be in use that often. Pause or end the campaign, or revoke its codes"
type CodeCampaign struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says which codes the campaign has, and when they may be redeemed.
	Spec CodeCampaignSpec `json:"spec"`

	// Status is what the operator has seen of the campaign, with its counts.
	// +kubebuilder:default={}
	// +optional
	Status CodeCampaignStatus `json:"status,omitzero"`
}

// CodeCampaignList is a list of CodeCampaigns.
//
// +kubebuilder:object:root=true
type CodeCampaignList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []CodeCampaign `json:"items"`
}

// CodeCampaignSpec is what a team declares.
//
// +kubebuilder:validation:XValidation:rule="oldSelf.state == 'Draft' || self.formatRef == oldSelf.formatRef && has(self.count) == has(oldSelf.count) && (!has(self.count) || self.count == oldSelf.count) && has(self.adopt) == has(oldSelf.adopt) && (!has(self.adopt) || self.adopt == oldSelf.adopt)",message="formatRef, count and adopt cannot change once a campaign has left Draft: its codes may be printed. For more codes, create another campaign"
// +kubebuilder:validation:XValidation:rule="oldSelf.state == 'Draft' || self.state != 'Draft'",fieldPath=".state",message="cannot go back to Draft: use Paused"
// +kubebuilder:validation:XValidation:rule="oldSelf.state != 'Ended' || self.state == 'Ended'",fieldPath=".state",message="cannot leave Ended: create a campaign with another name"
// +kubebuilder:validation:XValidation:rule="!has(self.startsAt) || !has(self.endsAt) || self.startsAt < self.endsAt",fieldPath=".endsAt",message="must be after startsAt"
// +kubebuilder:validation:XValidation:rule="!has(self.first) || !has(self.adopt)",fieldPath=".first",message="an adopted campaign has its first number in adopt.first: remove this one"
// +kubebuilder:validation:XValidation:rule="!has(self.first) || !has(self.count) || self.first + self.count <= 4294967296",fieldPath=".first",message="first and count reach past 4294967295, the highest number of any code"
// +kubebuilder:validation:XValidation:rule="has(self.count) != has(self.publicCode)",message="a campaign has either count or publicCode: give exactly one"
// +kubebuilder:validation:XValidation:rule="!has(self.publicCode) || !has(self.first) && !has(self.adopt) && self.delivery == 'Export'",fieldPath=".publicCode",message="is one word for everybody, so its campaign takes no first, adopt or delivery: remove those"
// +kubebuilder:validation:XValidation:rule="!has(self.adopt) || self.delivery == 'Export'",fieldPath=".delivery",message="adopted codes are already out, so they cannot be assigned: remove delivery"
// +kubebuilder:validation:XValidation:rule="oldSelf.state == 'Draft' || self.delivery == oldSelf.delivery && has(self.publicCode) == has(oldSelf.publicCode) && (!has(self.publicCode) || self.publicCode == oldSelf.publicCode)",message="delivery and publicCode cannot change once a campaign has left Draft: its codes may be out. Create another campaign"
type CodeCampaignSpec struct {
	// FormatRef names a SerialFormat that has code.
	FormatRef LocalRef `json:"formatRef"`

	// Count is how many codes there are. It is required unless there is a PublicCode.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=4294967295
	// +optional
	Count int64 `json:"count,omitempty"`

	// PublicCode is one chosen word in place of Count, such as SPRING25: from 3 to 32 letters, digits or underscores.
	// Letter case, spaces and hyphens do not matter. It needs a format with history.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=64
	// +optional
	PublicCode string `json:"publicCode,omitempty"`

	// Uses is how often each code may be in use. It may be raised, and never lowered. More than 1 needs a format with history.
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=4294967295
	// +optional
	Uses int64 `json:"uses,omitempty"`

	// UsesPerSubject is how often one subject may use the campaign. A redemption must then name its subject. It needs a format with history.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=4294967295
	// +optional
	UsesPerSubject int64 `json:"usesPerSubject,omitempty"`

	// Delivery is how the codes reach people. Export gives them all as a list, and Assign gives them one by one.
	// AssignBound does too, and then only the subject that a code was given to can redeem it. Any but Export needs a format with history.
	// +kubebuilder:default=Export
	// +optional
	Delivery Delivery `json:"delivery,omitempty"`

	// First pins the number of the first code. It may be set at any time, and cannot contradict what is on record.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=4294967295
	// +optional
	First *int64 `json:"first,omitempty"`

	// State is what the team wants. The first Enabled takes the campaign's numbers.
	// +kubebuilder:default=Draft
	// +optional
	State CampaignState `json:"state,omitempty"`

	// StartsAt is when redemption starts, such as 2027-03-01T00:00:00Z.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^[2-9][0-9-]{9}T[0-9:]{6}[0-5][0-9]([.][0-9]{1,9})?(Z|[+-](0[0-9]|1[0-4]):[0-5][0-9])$`
	// +optional
	StartsAt *metav1.Time `json:"startsAt,omitempty"`

	// EndsAt is when the campaign ends. Once it has passed, it cannot be put off.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^[2-9][0-9-]{9}T[0-9:]{6}[0-5][0-9]([.][0-9]{1,9})?(Z|[+-](0[0-9]|1[0-4]):[0-5][0-9])$`
	// +optional
	EndsAt *metav1.Time `json:"endsAt,omitempty"`

	// Adopt takes over codes that another system printed.
	// +optional
	Adopt *Adoption `json:"adopt,omitempty"`
}

// A Delivery is how a campaign's codes reach people.
//
// +kubebuilder:validation:Enum=Export;Assign;AssignBound
type Delivery string

// The deliveries.
const (
	DeliveryExport      Delivery = "Export"
	DeliveryAssign      Delivery = "Assign"
	DeliveryAssignBound Delivery = "AssignBound"
)

// An Adoption describes codes that exist already.
type Adoption struct {
	// First is the number of the first code.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=4294967295
	First int64 `json:"first"`

	// Tag is the four bits that the codes have beside their numbers.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=15
	Tag int32 `json:"tag"`

	// Redeemed lists the numbers that are spent, such as "7" or "10-12". Write [] if none is.
	// +kubebuilder:validation:MaxItems=50000
	// +kubebuilder:validation:items:MaxLength=21
	// +kubebuilder:validation:items:Pattern=`^[0-9]{1,10}(-[0-9]{1,10})?$`
	// +listType=atomic
	Redeemed []string `json:"redeemed"`
}

// A CampaignState is what a team wants of a campaign.
//
// +kubebuilder:validation:Enum=Draft;Enabled;Paused;Ended
type CampaignState string

// The states.
const (
	StateDraft   CampaignState = "Draft"
	StateEnabled CampaignState = "Enabled"
	StatePaused  CampaignState = "Paused"
	StateEnded   CampaignState = "Ended"
)

// A CampaignPhase is what the state and the clock make of a campaign. Codes are redeemed only while it is Active.
//
// +kubebuilder:validation:Enum=Draft;Scheduled;Active;Paused;Ended
type CampaignPhase string

// The phases.
const (
	PhaseDraft     CampaignPhase = "Draft"
	PhaseScheduled CampaignPhase = "Scheduled"
	PhaseActive    CampaignPhase = "Active"
	PhasePaused    CampaignPhase = "Paused"
	PhaseEnded     CampaignPhase = "Ended"
)

// CodeCampaignStatus is what the operator has seen.
type CodeCampaignStatus struct {
	// ObservedGeneration is the generation that the conditions describe, or -1 at first.
	// +kubebuilder:default=-1
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Phase is what spec.state and the clock make of the campaign. Codes are redeemed only while it is Active.
	// +optional
	Phase CampaignPhase `json:"phase,omitempty"`

	// First is the number of the first code, once the campaign has its numbers. Copy it to spec.first, so that Git knows it too.
	// +optional
	First *int64 `json:"first,omitempty"`

	// Uses is how often each code may be in use, once that is on record and is more than 1.
	// +optional
	Uses int64 `json:"uses,omitempty"`

	// Redeemed counts redemptions, those that have been released too. All four counts are refreshed at most every 30 seconds.
	// +optional
	Redeemed int64 `json:"redeemed"`

	// Assigned counts the codes that have been given out one by one.
	// +optional
	Assigned int64 `json:"assigned,omitempty"`

	// Released counts the redemptions that have been given back.
	// +optional
	Released int64 `json:"released,omitempty"`

	// Revoked counts the codes that are revoked now.
	// +optional
	Revoked int64 `json:"revoked,omitempty"`

	// Conditions say whether the campaign is Ready, is Reconciling, or is Stalled until a person acts. Their messages say what to do.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
