# Needs the secret "tac-server", with the keys tls.crt, tls.key, tokens and redis-password.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tac-server
spec:
  replicas: 3
  selector:
    matchLabels: {app: tac-server}
  template:
    metadata:
      labels: {app: tac-server}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9090"}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: tac-server
          image: tac-server:0.1.0
          args:
            - --tls-cert=/etc/tac/tls.crt
            - --tls-key=/etc/tac/tls.key
            - --token-file=/etc/tac/tokens
            - --cache=redis://tac-redis
            - --cache-password-file=/etc/tac/redis-password
            - --metrics=0.0.0.0:9090
            - --public-metrics
            # The server sees the node's cores, not the pod's share.
            - --jobs=4
            - --max-job-memory=2GiB
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: metrics, containerPort: 9090}
          # /healthz fails while the server cannot accept connections. A TCP probe would not notice,
          # since the kernel answers it, and the kubelet's gRPC probe has no TLS.
          readinessProbe:
            httpGet: {port: metrics, path: /healthz}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {port: metrics, path: /healthz}
            timeoutSeconds: 3
            failureThreshold: 6
          resources:
            requests: {cpu: "4", memory: 2Gi, ephemeral-storage: 20Gi}
            limits: {memory: 10Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: secrets, mountPath: /etc/tac, readOnly: true}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: secrets
          secret: {secretName: tac-server}
        - name: scratch
          emptyDir: {}
---
# Headless, so that the name resolves to every replica and gRPC balances calls over them.
apiVersion: v1
kind: Service
metadata:
  name: tac-server
spec:
  clusterIP: None
  selector: {app: tac-server}
  ports:
    - {name: grpc, port: 50051}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tac-server
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: tac-server}
