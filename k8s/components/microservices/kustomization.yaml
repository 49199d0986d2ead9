# The right to run microservices in a namespace of their own, for the services that start or call them.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - access.yaml
patches:
  - target: { kind: Deployment, name: tahini-(systems|pipes|worker) }
    patch: |-
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: any
      spec:
        template:
          spec:
            serviceAccountName: tahini
            automountServiceAccountToken: true
            containers:
              - name: hub
                env:
                  - name: TAHINI_MICROSERVICES
                    value: kubernetes
