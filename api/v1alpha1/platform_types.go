package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// The objects here are nullable because a server-side apply that takes the last entry out of one leaves null in its place.

// Metadata is labels and annotations for objects that the operator makes.
type Metadata struct {
	// Labels are added to what the operator makes. There may be 64. Ordinal's own labels cannot be replaced.
	// +kubebuilder:validation:MaxProperties=64
	// +nullable
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations are added to what the operator makes. There may be 64, of 16 KiB in all.
	// +kubebuilder:validation:MaxProperties=64
	// +nullable
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// Service shapes the Service that callers use.
type Service struct {
	Metadata `json:",inline"`

	// Type is ClusterIP, NodePort or LoadBalancer. The default is ClusterIP.
	// With the other two, the metrics port moves to a Service of its own, <group>-metrics, which stays inside the cluster.
	// +kubebuilder:validation:Enum=ClusterIP;NodePort;LoadBalancer
	// +optional
	Type corev1.ServiceType `json:"type,omitempty"`
	// LoadBalancerSourceRanges are the address blocks that a LoadBalancer lets in, such as 10.0.0.0/8. There may be 64. The default is any address.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=43
	// +listType=atomic
	// +optional
	LoadBalancerSourceRanges []string `json:"loadBalancerSourceRanges,omitempty"`
	// ExternalTrafficPolicy is Cluster or Local, for a NodePort or a LoadBalancer.
	// Local keeps a caller's address, so that the NetworkPolicy can judge it. The default is Cluster.
	// +kubebuilder:validation:Enum=Cluster;Local
	// +optional
	ExternalTrafficPolicy corev1.ServiceExternalTrafficPolicy `json:"externalTrafficPolicy,omitempty"`
}

// External reports whether the Service can be called from outside the cluster.
func (s Service) External() bool {
	return s.Type == corev1.ServiceTypeNodePort || s.Type == corev1.ServiceTypeLoadBalancer
}

// ServiceAccount shapes the account that the allocator's pods run as.
type ServiceAccount struct {
	// Annotations are added to the ServiceAccount. There may be 64, of 16 KiB in all.
	// +kubebuilder:validation:MaxProperties=64
	// +nullable
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// An EnvVar is a variable of the allocator's container.
type EnvVar struct {
	// Name has up to 253 letters, digits and underscores. It cannot be KUBECONFIG, or begin with ORDINAL_, KUBERNETES_ or PG.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[A-Za-z_][A-Za-z0-9_]*$`
	Name string `json:"name"`
	// Value is the variable's text, of up to 4,096 characters.
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	Value string `json:"value,omitempty"`
	// ValueFrom takes the value from the pod itself, in place of value. It cannot read a Secret or a ConfigMap.
	// +optional
	ValueFrom *EnvVarSource `json:"valueFrom,omitempty"`
}

// An EnvVarSource is one fact about the pod. Secrets and ConfigMaps are left out, because a variable such as
// HTTPS_PROXY could send their text anywhere, for an author who may not read them.
type EnvVarSource struct {
	// FieldRef names a field of the pod, such as metadata.name.
	// +optional
	FieldRef *corev1.ObjectFieldSelector `json:"fieldRef,omitempty"`
	// ResourceFieldRef names a request or a limit of the container.
	// +optional
	ResourceFieldRef *ResourceFieldRef `json:"resourceFieldRef,omitempty"`
}

// A ResourceFieldRef names a request or a limit of the allocator's container.
type ResourceFieldRef struct {
	// Resource is the request or limit, such as limits.memory.
	// +kubebuilder:validation:Enum=limits.cpu;limits.memory;limits.ephemeral-storage;requests.cpu;requests.memory;requests.ephemeral-storage
	Resource string `json:"resource"`
	// Divisor is the unit of the value, such as 1m or 1Mi. The default is 1.
	// +kubebuilder:validation:XValidation:rule="type(self) in [int] ? self == 1 : self in ['1', '1m', '1k', '1M', '1G', '1Ki', '1Mi', '1Gi']",message="must be 1, 1m, 1k, 1M, 1G, 1Ki, 1Mi or 1Gi"
	// +optional
	Divisor *resource.Quantity `json:"divisor,omitempty"`
}

// A Mesh is a service mesh that puts a proxy into each pod.
//
// +kubebuilder:validation:Enum=Istio;Linkerd
type Mesh string

// The meshes.
const (
	Istio   Mesh = "Istio"
	Linkerd Mesh = "Linkerd"
)

// NetworkPolicy shapes the policy that guards the allocator's pods.
type NetworkPolicy struct {
	// Enabled set to false removes the policy, for a platform that writes its own. Under Network access, Ordinal then keeps nobody out.
	// The default is true.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`
	// From lists who may call besides the group's namespace and those of access.allow: up to 64 selectors or address blocks, as in a NetworkPolicy.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	From []networkingv1.NetworkPolicyPeer `json:"from,omitempty"`
	// Metrics closes the metrics port to all but the operator and the peers that it lists. By default that port is open to all.
	// +optional
	Metrics *MetricsPolicy `json:"metrics,omitempty"`
}

// Off reports whether the group asks for no policy.
func (p NetworkPolicy) Off() bool { return p.Enabled != nil && !*p.Enabled }

// A MetricsPolicy says who may reach the metrics port.
type MetricsPolicy struct {
	// From lists who may reach the port besides the operator, such as Prometheus: up to 64 selectors or address blocks. Write [] for nobody else.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	From []networkingv1.NetworkPolicyPeer `json:"from"`
}
