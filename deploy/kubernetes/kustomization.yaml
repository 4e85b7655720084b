# The nodes alone. MySQL, etcd and the Secret that names them are yours: see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [deployment.yaml, service.yaml, disruption-budget.yaml]
labels:
  - pairs: {app.kubernetes.io/name: stocklock}
    includeSelectors: true
images:
  - {name: stocklock, newName: registry.example.com/stocklock, newTag: v0.1.0}
